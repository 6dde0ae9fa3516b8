//! Looks tools up by name, and compiles their schemas once for all files.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use crate::formats::schema::validator::Validator;
use crate::input::json::{Node, write};
use crate::model::{Call, Tool, Toolset};

type Compiled = Option<Arc<Validator>>;

#[derive(Default)]
pub struct ToolLookup<'a> {
    /// The toolset that `by_name` indexes. It seldom changes from one call to the next.
    indexed: Option<&'a Toolset>,
    by_name: HashMap<(Option<&'a str>, &'a str), &'a Tool>,
    /// By the tool's address.
    validators: HashMap<*const Tool, Compiled>,
}

impl<'a> ToolLookup<'a> {
    /// Finds the tool that `call` names. A call without a namespace may name a tool in any.
    pub fn find(&mut self, tools: &'a Toolset, call: &'a Call) -> Option<&'a Tool> {
        if !self.indexed.replace(tools).is_some_and(|indexed| Arc::ptr_eq(indexed, tools)) {
            let keys = |tool: &'a Tool| ((tool.namespace.as_deref(), tool.name.as_str()), tool);
            let in_any = tools.iter().map(|tool| ((None, tool.name.as_str()), tool));
            self.by_name = in_any.chain(tools.iter().map(keys)).collect();
        }
        let find = |namespace| self.by_name.get(&(namespace, call.name.as_str())).copied();
        find(call.namespace.as_deref()).or_else(|| find(None))
    }

    /// The validator of a tool's arguments. `None` if it has no schema, or an invalid one.
    pub fn validator(&mut self, tool: &Tool) -> Compiled {
        let schema = tool.parameters.as_ref()?;
        self.validators.entry(tool).or_insert_with(|| compiled(schema)).clone()
    }
}

fn compiled(schema: &Node) -> Compiled {
    const KEPT: usize = 1024;
    static CACHE: LazyLock<Mutex<HashMap<String, Compiled>>> = LazyLock::new(Mutex::default);
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let text = write::compact(schema);
    if let Some(known) = cache().get(&text) {
        return known.clone();
    }
    let validator = Validator::compile(&schema.to_serde()).ok().map(Arc::new);
    let mut cache = cache();
    if cache.len() >= KEPT {
        cache.clear();
    }
    cache.insert(text, validator.clone());
    validator
}
