//! Resolves an author's references to steps: numbers, ranges and call ids.

use crate::analysis::Step;
use crate::course::lesson::parse::fields::Spanned;
use crate::input::json::Str;
use crate::lint::Finding;
use crate::text::{count, nearest, quote};

/// Returns the sorted step numbers for references such as `3`, `3-7`, `9-`, `call_04` or `1, 3`.
pub fn numbers(names: &[Spanned<Str>], steps: &[Step]) -> Result<Vec<usize>, Box<Finding>> {
    let mut numbers = Vec::new();
    for name in names {
        for word in name.value.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let finding = |(message, help)| Box::new(Finding::new(name.span, message, help));
            numbers.extend(resolve(word, steps).map_err(finding)?);
        }
    }
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}

fn resolve(word: &str, steps: &[Step]) -> Result<Vec<usize>, (String, String)> {
    let has = format!("the recording has {}", count(steps.len(), "step"));
    let help = match steps.len() {
        0 => "leave out the steps to show the whole recording".to_owned(),
        last => format!("use step numbers from 1 to {last}; `turnlint show` lists them"),
    };
    let Some((first, last)) = range(word, steps.len()) else {
        let with_id = steps.iter().filter(|step| step.call.id.as_deref() == Some(word));
        let numbers: Vec<usize> = with_id.map(|step| step.number).collect();
        let close = || nearest(word, steps.iter().filter_map(|step| step.call.id.as_deref()));
        return match numbers[..] {
            [_] => Ok(numbers),
            [] => Err((
                format!("{} is not a step number, range or call id; {has}", quote(word)),
                close().map_or(help, |id| format!("did you mean {}?", quote(id))),
            )),
            _ => Err((format!("{} steps have the id {}", numbers.len(), quote(word)), help)),
        };
    };
    match [first, last].into_iter().find(|&number| number == 0 || number > steps.len()) {
        Some(number) => Err((format!("there is no step {number}: {has}"), help)),
        None if first > last => {
            Err((format!("{} is in reverse order", quote(word)), format!("write `{last}-{first}`")))
        }
        None => Ok((first..=last).collect()),
    }
}

fn range(word: &str, last_step: usize) -> Option<(usize, usize)> {
    let (first, last) = word.split_once(['-', '–']).unwrap_or((word, word));
    let last = if last.is_empty() { last_step } else { last.trim().parse().ok()? };
    Some((first.trim().parse().ok()?, last))
}
