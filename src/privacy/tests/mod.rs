//! Test credentials are generated at run time, so that no source file contains one.

mod shapes;
mod values;

use super::*;
use crate::input::json::write::quoted;
use crate::input::json::{self, Node};

fn mask(text: &str) -> String {
    Masker::default().text(text).to_string()
}

fn mask_json(text: &str) -> Node {
    let recording = crate::recording::Recording::of(text);
    recording.masker().node(&recording.document.values[0]).value
}

const MIXED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const CAPITALS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

fn random_from(alphabet: &str, length: usize, seed: u64) -> String {
    let mut state = seed.wrapping_add(length as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let draw = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
    };
    (0..length).map(draw).collect()
}

fn random(length: usize) -> String {
    random_from(MIXED, length, 1)
}

fn github_token() -> String {
    format!("ghp_{}", random(36))
}

fn key_lines() -> Vec<String> {
    let armour = |word| format!("-----{word} RSA PRIVATE {}-----", "KEY");
    let lines = (0..4).map(|line| random_from(MIXED, 64, line));
    [armour("BEGIN")].into_iter().chain(lines).chain([random(6) + "==", armour("END")]).collect()
}

fn hits_with(text: &str, policy: &Policy) -> Vec<(&'static str, String)> {
    scan(text, policy)
        .into_iter()
        .map(|hit| (crate::lint::RuleId::reporting(hit.kind).name(), text[hit.range].to_owned()))
        .collect()
}

/// Asserts that `private` is the only hit when it replaces the `§` in `place`.
#[track_caller]
fn assert_finds(rule: &'static str, place: &str, private: &str) {
    let text = place.replace('§', private);
    assert_eq!(hits_with(&text, &Policy::default()), [(rule, private.to_owned())], "in {text}");
}

#[track_caller]
fn assert_harmless(texts: &[&str]) {
    let alarms: Vec<_> =
        texts.iter().flat_map(|text| hits_with(text, &Policy::default())).collect();
    assert_eq!(alarms, []);
}

#[test]
fn finds_providers_tokens() {
    #[rustfmt::skip]
    let shapes = [
        ("sk-", MIXED, 48), ("sk-", HEX, 32), ("sk-proj-", MIXED, 156), ("sk-ant-api03-", MIXED, 95),
        ("AIza", MIXED, 35), ("ya29.", MIXED, 120), ("AKIA", CAPITALS, 16), ("ASIA", CAPITALS, 16),
        ("ghp_", MIXED, 36), ("ghs_", MIXED, 36), ("github_pat_", MIXED, 82), ("glpat-", MIXED, 20),
        ("xoxb-2817-90412-", MIXED, 24), ("sk_live_", MIXED, 24), ("hf_", &MIXED[..52], 34),
        ("npm_", MIXED, 36), ("pypi-", MIXED, 150), ("gsk_", MIXED, 52),
    ];
    for (prefix, alphabet, length) in shapes {
        for seed in 0..200 {
            let token = format!("{prefix}{}", random_from(alphabet, length, seed));
            for place in ["§", "Use §.", "x=§&y=1", "('§')", "鍵§です", "a%20§"] {
                assert_finds("secret", place, &token);
            }
        }
    }
}

#[test]
fn finds_values_by_what_they_are_called() {
    let places = [
        "OPENAI_API_KEY=§\nDEBUG=1",
        "export DB_PASSWORD='§'",
        "{\"api_key\": \"§\"}",
        "clientSecret: §",
        "aws_secret_access_key = §",
        "token: str = \"§\"",
        "os.environ[\"SERVICE_TOKEN\"] = \"§\"",
        "Authorization: Bearer §",
        "Authorization: Basic §",
        "x-api-key: §",
        "Cookie: theme=dark; sid=§; lang=en",
        "https://api.example.com/v1?access_token=§&page=2",
        "deploy --password § --yes",
        "curl -u ann:§ https://example.com",
        "<password>§</password>",
        "OPENAI_API_KEY_2=§",
        "API_KEY_PROD=§",
        "client-key-data: §",
        "ENV API_KEY §",
        "AZURE_PAT=§",
        "\"password\":\n  \"§\"",
        "https://maps.example.com/api?key=§&q=1",
        "https://files.example.com/a?sv=1&sig=§",
        "docker login -u ann -p §",
        "- name: DB_PASSWORD\n  value: §",
        "{\"name\": \"API_KEY\", \"value\": \"§\"}",
        "My API key is §.",
        "redis://:§@cache:6379/0",
        "postgres://app:§@db.larkfield-tools.io/shop",
    ];
    for place in places {
        for seed in 0..200 {
            assert_finds("secret", place, &random_from(MIXED, 32, seed));
        }
        assert_finds("secret", place, &random_from(HEX, 40, 1));
    }
}

#[test]
fn finds_a_web_token() {
    let token = format!("ey{}{}.eyJ{}.{}", "J", random(30), random(60), random(43));
    assert_finds("secret", "session § ended", &token);
}

#[test]
fn finds_a_private_key_however_it_is_listed() {
    let lines = key_lines();
    assert_finds("secret", "$ cat id\n§\n$ ls", &lines.join("\n"));
    assert_finds("secret", "{\"pem\": \"§\\n\"}", &lines.join("\\n"));
    assert_finds("secret", "§\n[output cut]", &lines[..3].join("\n"));
    assert_finds("secret", "$ tail id\n§", &lines[3..].join("\n"));
    let numbered: Vec<_> = lines.iter().zip(1..).map(|(line, n)| format!("{n}\t{line}")).collect();
    assert_finds("secret", "1\t§", &numbered.join("\n")[2..]);
}

#[test]
fn ignores_what_only_looks_like_a_secret() {
    assert_harmless(&[
        "pip install scikit-learn; task-runner-configuration-for-everyone; sk-learn-contrib-lightning",
        "api_key = os.environ['API_KEY']; token = get_access_token_from_vault(name)",
        "Use bearer authentication, or Bearer JWT/OAuth2. Authorization: Bearer $TOKEN",
        "OPENAI_API_KEY=your-key-here ANTHROPIC_API_KEY=sk-ant-xxxxxxxxxxxxxxxxxxxxxxxx",
        "token: ${{ secrets.GITHUB_TOKEN }} password: <your password> secret={settings.secret}",
        "commit 8c1d0b7e55a94f3621dd70be4a9c03f1e6b2754d id 5b0e9c1a-77d2-4e68-93af-0c4d1e8b62f7",
        "postgres://postgres:postgres@localhost/db mysql://root:${DB_PASSWORD}@db/shop",
        "max_tokens=128000 cache_key=9f86d081884c7d659a2feaa0c55ad015 PWD=/srv/shop/v2x9",
        "private_key = serialization.load_pem_private_key(data); key_file: ./certs/k8s-01.pem",
        "api_key=[REDACTED: credential] https://ann:[REDACTED: password]@db.internal",
        &format!("if line == '{}':", key_lines()[0]),
        &format!("next_page_token={0} call_{0} toolu_01{0}", random(24)),
        &format!("data:image/png;base64,{}", random_from(&format!("{MIXED}+/"), 400_000, 1)),
    ]);
}

#[test]
fn finds_addresses_and_home_folders() {
    for place in ["Author: M. Osei <§>", "mailto:§", "Write to §.", "[\"§\"]", "a\\n§"] {
        assert_finds("email", place, "m.osei+ci@mail.larkfield-tools.co.uk");
    }
    for address in ["jo@larkfield.technology", "jo@larkfield.sh", "jo@larkfield.com.py"] {
        assert_finds("email", "§", address);
    }
    let places = [
        "/Users/§/code",
        "cd /home/§",
        "file:///home/§/a.txt",
        "C:\\Users\\§\\code",
        "c:\\\\users\\\\§\\\\code",
        "/mnt/c/Users/§/code",
        "PATH=/bin:/home/§/bin",
        ".agent/projects/-Users-§-shop/log",
    ];
    for place in places {
        assert_finds("home-path", place, "mosei");
    }
    assert_finds("home-path", "C:\\Users\\§\\Desktop", "Mara Osei");
}

#[test]
fn ignores_addresses_and_folders_that_identify_nobody() {
    assert_harmless(&[
        "git@github.com:a/b.git react@18.2.0 sam@example.com @pytest.fixture noreply@github.com",
        "logo@2x.png actions/checkout@v4.1.0 y = x@self.weights ssh ops@build.larkfield-tools.io",
        "/home/user/app /home/runner/work C:\\Users\\Public /Users/Shared /home/$USER /home/<name>",
        "https://example.com/home/news src/pages/home/Banner.tsx GET /api/Users/list GET /home/index",
        "/Users/test_user/app /home/my-account Co-authored-by: <release-bot@larkfield-tools.io>",
        "/Users/[REDACTED: user name]/code",
    ]);
}

#[test]
fn reads_through_escapes_and_terminal_codes() {
    let token = github_token();
    let (head, tail) = token.split_at(10);
    assert_finds("secret", "\x1b[32m§\x1b[0m", &token);
    assert_finds("secret", "\\u001b[1m§\\u001b[0m", &token);
    assert_finds("secret", "grep: §", &format!("{head}\x1b[0m\x1b[K{tail}"));
    assert_finds("secret", "line\\\\n§", &format!("\\u0067{}", &token[1..]));
    assert_finds("email", "to §", "mosei\\u0040larkfield-tools.io");
    assert_finds("home-path", "\\/home\\/§\\/", "mosei");
}

#[test]
fn masking_keeps_nested_json_valid() {
    let rows = key_lines().into_iter().map(|line| format!(r#"{{"n": 1, "text": "{line}"}}"#));
    let mut text = format!("[{}, \"a\\n{}\\\\\"]", Vec::from_iter(rows).join(", "), github_token());
    for depth in 0..4 {
        let mut inner = mask(&text);
        assert!(!inner.contains(&key_lines()[2]) && !inner.contains(&github_token()), "{inner}");
        for _ in 0..depth {
            inner = json::parse(&inner).unwrap().as_str().unwrap().to_owned();
        }
        assert_eq!(json::parse(&inner).unwrap().items().len(), 8);
        text = quoted(&text);
    }
}

#[test]
fn masks_a_value_by_its_place_in_the_tree() {
    let (secret, lines) = (random(16), key_lines());
    let text = format!(
        r#"{{"password": "{secret}", "env": [{{"name": "API_KEY", "value": "{secret}"}}],
            "{}": 1, "lines": {lines:?}, "id": "{}"}}"#,
        github_token(),
        random(17),
    );
    let masked = json::write::compact(&mask_json(&text));
    for hidden in [&secret, &github_token(), &lines[1], &lines[5]] {
        assert!(!masked.contains(hidden), "{masked}");
    }
    assert!(masked.contains(&random(17)));
}

#[test]
fn a_quotation_is_masked_before_it_is_cut() {
    let quotation = crate::text::quote(&format!("{} {}", "x".repeat(45), github_token()));
    let quotation = Masker::default().message(&quotation).value;
    assert!(!quotation.contains("ghp_"), "{quotation}");
}

#[test]
fn an_author_can_deny_and_allow() {
    let policy = Policy {
        allow: vec![Pattern::literal("@larkfield-tools.io").unwrap()],
        deny: vec![Pattern::literal("Ann").unwrap(), Pattern::regex(r"build-\d+").unwrap()],
        ..Policy::default()
    };
    let text = "ANN's annual run on build-07 for m.osei@larkfield-tools.io [REDACTED: Ann]";
    assert_eq!(hits_with(text, &policy), [("secret", "ANN".into()), ("secret", "build-07".into())]);
}

#[test]
fn a_key_that_was_clean_in_one_file_is_denied_in_the_next() {
    let text =
        r#"[{"role": "user", "content": "Hello.", "bluebird": 1, "padding": "for a shared key"}]"#;
    let found = |deny| {
        let recording = crate::recording::Recording::of(text);
        let policy = Policy { deny, ..Policy::default() };
        Scan::of(&recording.document, &recording.transcript, &policy).matches.len()
    };
    assert_eq!(found(Vec::new()), 0);
    assert_eq!(found(vec![Pattern::literal("bluebird").unwrap()]), 1);
    assert_eq!(found(Vec::new()), 0);
}

#[test]
fn a_denied_name_is_found_across_a_line_break() {
    let policy = Policy { deny: vec![Pattern::literal("Mara Osei").unwrap()], ..Policy::default() };
    assert_eq!(hits_with("by Mara\\n  Osei.", &policy), [("secret", "Mara\\n  Osei".into())]);
}

#[test]
fn finds_hidden_text_but_not_a_flag() {
    let kinds = |text: &str| -> Vec<Kind> {
        scan_value(None, text, &Policy::default()).iter().map(|hit| hit.kind).collect()
    };
    assert_eq!(kinds("if admin \u{202e}{"), [Kind::HiddenText]);
    assert_eq!(kinds("hi\\udb40\\udc68\\udb40\\udc69"), [Kind::HiddenText]);
    assert_eq!(kinds("🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f} — ok"), []);
}

proptest::proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn hits_are_in_order_and_on_character_boundaries(
        text in "(key|Token|pass|[=:@/\\\\\"' .é配\n-]|\\\\u00|\\\\ud83d|\x1b\\[|://|/home/|Users|Bearer |\
                 Cookie: |curl -u |-----|BEGIN |END |PRIVATE KEY|sk-|eyJ|io|\\[REDACTED|[a-zA-Z0-9]{1,24}){0,24}"
    ) {
        let mut end = 0;
        for hit in scan(&text, &Policy::default()) {
            assert!(end <= hit.range.start && !text[hit.range.clone()].contains('"'));
            end = hit.range.end;
        }
    }
}
