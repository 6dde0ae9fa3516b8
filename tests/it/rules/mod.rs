//! For each rule: files that it flags, with a snapshot of the report, and near misses that it must not.

mod calls;
mod history;
mod pairing;
mod reading;

use crate::support::{Folder, label};

/// Each of `flagged` gives exactly one finding, of `rule`; no file of `spared` gives any of it.
#[track_caller]
fn rule(rule: &str, flagged: &[(&str, String)], spared: &[(&str, String)]) {
    let folder = Folder::new();
    let mut report = String::new();
    for (name, content) in flagged {
        let name = format!("{name}.json");
        let found = folder.write(&name, content).findings(&name);
        let grave =
            |finding: &&serde_json::Value| finding["level"] != "note" || finding["rule"] == rule;
        let found: Vec<_> = found.iter().filter(grave).collect();
        let labels: Vec<_> = found.iter().copied().map(label).collect();
        assert!(matches!(found[..], [only] if only["rule"] == rule), "{name}: {labels:?}");
        let text = folder.run(&format!("check -v --select {rule} {name}")).out;
        report += &text[..text.rfind("\n\n").unwrap() + 2];
    }
    for (name, content) in spared {
        let found = folder.write("spared.json", content).findings("spared.json");
        let labels: Vec<_> = found.iter().map(label).collect();
        assert!(
            found.iter().all(|f| f["level"] == "note" && f["rule"] != rule),
            "{name}: {labels:?}"
        );
    }
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(rule, report);
    });
}
