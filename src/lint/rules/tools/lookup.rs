//! Looks tools up by name, and compiles their schemas once for all files.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use crate::formats::schema::validator::Validator;
use crate::input::json::{Node, write};
use crate::model::{Tool, Toolset};

type Compiled = Option<Arc<Validator>>;

#[derive(Default)]
pub struct ToolLookup<'a> {
    /// The toolset that `by_name` indexes. It seldom changes from one call to the next.
    indexed: Option<&'a Toolset>,
    by_name: HashMap<&'a str, &'a Tool>,
    /// By the offset of the schema.
    validators: HashMap<u64, Compiled>,
}

impl<'a> ToolLookup<'a> {
    pub fn find(&mut self, tools: &'a Toolset, name: &str) -> Option<&'a Tool> {
        if !self.indexed.replace(tools).is_some_and(|indexed| Arc::ptr_eq(indexed, tools)) {
            self.by_name = tools.iter().map(|tool| (tool.name.as_str(), tool)).collect();
        }
        self.by_name.get(name).copied()
    }

    /// The validator of a tool's arguments. `None` if it has no schema, or an invalid one.
    pub fn validator(&mut self, tool: &Tool) -> Compiled {
        let schema = tool.parameters.as_ref()?;
        self.validators.entry(schema.span.start).or_insert_with(|| compiled(schema)).clone()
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
