//! Stops an author's template that loops. What it may use grows with the data that it is given.

use std::io;

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, Value};

/// Instructions, and bytes of output, that any template may use.
const BASE: usize = 20_000_000;
/// More of each for every value in the context, and for every byte of its strings.
const PER_VALUE: usize = 400;
const PER_BYTE: usize = 40;

pub fn render(environment: &Environment<'_>, name: &str, context: Value) -> Result<String, Error> {
    let limit = BASE + allowance(&context);
    let mut environment = environment.clone();
    environment.set_fuel(Some(limit as u64));
    let mut output = Limited { bytes: Vec::new(), limit };
    match environment.get_template(name)?.render_captured_to(context, &mut output) {
        Err(error) if error.kind() == ErrorKind::WriteFailure => {
            let cause =
                format!("{name}, or a template that it includes, writes too much; look for a loop");
            Err(Error::new(ErrorKind::WriteFailure, cause))
        }
        done => done.map(|_| String::from_utf8_lossy(&output.bytes).into_owned()),
    }
}

fn allowance(value: &Value) -> usize {
    let items = || value.try_iter().into_iter().flatten();
    let inner = match value.kind() {
        ValueKind::Seq => items().map(|item| allowance(&item)).sum(),
        ValueKind::Map => {
            items().flat_map(|key| value.get_item(&key)).map(|it| allowance(&it)).sum()
        }
        _ => value.as_str().map_or(0, |text| PER_BYTE * text.len()),
    };
    PER_VALUE + inner
}

struct Limited {
    bytes: Vec<u8>,
    limit: usize,
}

impl io::Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.bytes.len() > self.limit {
            true => Err(io::ErrorKind::FileTooLarge.into()),
            false => self.bytes.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
