//! Detects email addresses and URL passwords by examining the text around an `@`.

use super::entropy::{is_placeholder, is_random, is_reference};
use super::{ByteSet, Detection, Kind, is_in, is_word, run_end, run_start};
use crate::text::split_at_last;

/// Country-code top-level domains, except those more common as file extensions (`.py`, `.md`).
const COUNTRY_TLDS: &str = "ac ad ae af ag ai al am ao ar at au az ba bb bd be bf bg bh bi bj bm \
    bn bo br bs bt bw by bz ca cc cd cf cg ch ci ck cl cm cn co cr cu cv cx cy cz de dj dk dm do \
    dz ec ee eg er es et eu fi fj fm fo fr ga gd ge gg gh gi gl gm gn gq gr gs gt gy hk hn hr ht \
    hu id ie il im in io iq ir is it je jm jo jp ke kg kh kr kw ky kz la lb lc li lk lr ls lt lu \
    lv ly ma mc me mg mk ml mm mn mo mr ms mt mu mv mw mx my mz na nc ne ng ni nl no np nu nz om \
    pa pe pf pg ph pk pl pm pr ps pt pw qa re ro rs ru rw sa sb sc sd se sg sh si sk sl sm sn so \
    sr st su sv sy sz td tg th tj tk tl tm tn to tr tt tv tw tz ua ug uk us uy uz vc ve vg vi vn \
    vu ws ye za zm zw";
const GENERIC_TLDS: &str = "com org net edu gov mil int info biz pro dev app xyz tech cloud online \
    site email mail blog shop store design studio agency digital media news live life world today \
    space systems solutions software services consulting company network group team tools works \
    zone academy school college university education institute science foundation social club art \
    law health finance capital ventures engineering codes computer coop aero museum asia cat eus \
    gal berlin london nyc paris tokyo wiki website page one top ninja rocks family global inc ltd \
    llc technology travel business community partners careers energy legal marketing money \
    security support training church clinic events games photography watch work land expert guru \
    house productions research fund bank care center city farm press swiss scot wales";
/// Top-level domains that are also common identifiers in code (`x@w.to`, `pkg@next.rs`).
const AMBIGUOUS: &str =
    "to id is in do at as ls ms mm mv pm ps re rs sh so st tr cat int top one group page";
const RESERVED: &str = "example test invalid localhost local localdomain internal lan";
const EXAMPLE_DOMAINS: &str = "example domain yourdomain mydomain your-domain yourcompany \
    mycompany test foo bar b host hostname server somewhere openssh libssh";
const GENERIC_LOCAL_PARTS: &str = "git hg svn you your yourname your.name your_name your-name \
    youremail your.email your_email your-email user username name email someone somebody example \
    foo test first.last firstname.lastname mailer-daemon";
/// Local parts of bots that author commits. Bots named like a person are not listed.
const BOTS: &str = "bot openhands codex copilot cursoragent aider dependabot renovate action actions \
    github-actions";

pub fn at(text: &str, at: usize) -> Option<Detection> {
    // Fast path: most `@` signs start a decorator or a mention.
    if text.as_bytes()[..at].last().is_none_or(u8::is_ascii_whitespace) {
        return None;
    }
    match authority_start(text, at) {
        Some(start) => url_password(text, start, at),
        None => slashed_password(text, at).or_else(|| email(text, at)),
    }
}

fn is_authority(byte: u8) -> bool {
    const { &ByteSet::of_word_and(b"!#$%&()*+,.:;=?@[]^{|}~") }.has(byte)
}

/// If the `@` at `at` is in a URL's authority (`user:password@host`), the offset of its start.
fn authority_start(text: &str, at: usize) -> Option<usize> {
    let start = run_start(text, at, 256, is_authority);
    // In `https://host,ann@x.org` and `https://host?to=ann@x.org`, the `@` is past the authority.
    let user = text[..start].ends_with("://").then(|| text[start..at].split(':').next())??;
    (!user.contains([',', '?', '#', ';', '|', '('])).then_some(start)
}

/// Detects a URL password with an unescaped `/`. In `host:8080/pkg@1`, it is a port and a path.
fn slashed_password(text: &str, at: usize) -> Option<Detection> {
    let from = run_start(text, at, 256, |byte| is_authority(byte) || byte == b'/');
    let lead = Some(&text[from..at]).filter(|it| it.contains(':'))?;
    let start = from + lead.rfind("://")? + "://".len();
    let (user, password) = text[start..at].split_once(':')?;
    let (first, _) = password.split_once('/')?;
    let is_port = first.starts_with(['$', '{', '%', ':'])
        || first.eq_ignore_ascii_case("port")
        || (1..=5).contains(&first.len()) && first.bytes().all(|byte| byte.is_ascii_digit());
    let is_user = user.bytes().all(|byte| is_word(byte) || b".%+".contains(&byte));
    (is_user && !is_port && is_random(password)).then(|| url_password(text, start, at))?
}

fn url_password(text: &str, start: usize, at: usize) -> Option<Detection> {
    const USUAL: &str = "password passwd pass pwd pw p secret token key x test mypassword mypass \
        mysecretpassword password123 pass123 admin root guest postgres x-oauth-basic bar";
    // A password may itself contain `@`, so the host starts after the last one.
    let rest =
        &text[at..run_end(text, at, 128, |byte| is_authority(byte) && !b",;?".contains(&byte))];
    let end = at + rest.rfind('@')?;
    let (user, password) = text[start..end].split_once(':').unwrap_or(("", &text[start..end]));
    let is_alone = password.len() == end - start;
    let is_named =
        || password.split(['_', '-']).any(|word| is_in(word, USUAL)) && !is_random(password);
    let is_secret = if is_alone {
        password.len() >= 24 && is_random(password)
    } else {
        password.len() >= 3 && password != user && !is_in(password, USUAL) && !is_named()
    };
    (is_secret && !is_placeholder(password) && !is_reference(password))
        .then(|| Detection::secret(end - password.len()..end, "password").context_from(start))
}

fn email(text: &str, at: usize) -> Option<Detection> {
    let end = domain_end(text, at + 1);
    let domain = text[at + 1..end].trim_end_matches(['.', '-']);
    let (host, top) = split_at_last(domain, b'.')?;
    // Fast path: most of the rest are packages with their versions.
    if top.len() != 2 && !top.chars().all(char::is_alphabetic) {
        return None;
    }
    let end = at + 1 + domain.len();
    let is_local = |c: char| is_letter(c) || matches!(c, '.' | '_' | '+' | '-');
    let before = &text[text.ceil_char_boundary(at.saturating_sub(64))..at];
    let local =
        before[before.trim_end_matches(is_local).len()..].trim_start_matches(['.', '+', '-', '_']);
    let start = with_apostrophe(text, at - local.len());
    let (before, after) = (&text[..start], &text[end..]);
    if local.is_empty() || local.ends_with('.') || host.split('.').any(str::is_empty) {
        return None;
    }
    let is_announced =
        before.ends_with("mailto:") || before.ends_with('<') && after.starts_with('>');
    let is_second_level = |(_, label)| top.len() == 2 && is_in(label, "com co org edu gov ac net");
    let is_known = is_in(top, COUNTRY_TLDS)
        || is_in(top, GENERIC_TLDS)
        || host.rsplit_once('.').is_some_and(is_second_level);
    let is_top_level =
        is_known || is_announced && top.len() > 1 && top.chars().all(char::is_alphabetic);
    let is_code = after.starts_with(['(', '_'])
        || is_in(top, AMBIGUOUS) && (host.len() <= 2 || is_in(host, "self np torch"))
        || host.split('.').all(is_version);
    let is_login = before.ends_with("ssh ")
        || matches!(after.as_bytes(), [b':', b'/' | b'~', ..])
        || matches!(after.as_bytes(), [b':', next, ..] if is_word(*next))
            && is_in(local, "root ubuntu deploy");
    (is_top_level && !is_code && !is_login && !is_impersonal(local, host, top))
        .then(|| Detection::new(Kind::Email, start..end, "email address"))
}

/// Moves `start` back over the `o'` of a name like `o'brien`, but not over the `f'` of a string.
fn with_apostrophe(text: &str, start: usize) -> usize {
    let Some(before) = text[..start].strip_suffix(['\'', '’']) else { return start };
    let first = run_start(text, before.len(), 64, |byte| is_word(byte) || byte == b'.');
    let is_name = before.ends_with(|c: char| c.is_ascii_alphabetic())
        && !is_in(&before[first..], "b f r u br rb fr rf n e");
    if is_name { first } else { start }
}

/// True for part of a version (`1.2.3`, `v4`, `2x`), but not for the mail hosts `163` and `126`.
fn is_version(label: &str) -> bool {
    let digits = label.trim_start_matches('v').trim_end_matches('x');
    (1..3).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_impersonal(local: &str, host: &str, top: &str) -> bool {
    let is_no_reply = |name: &str| {
        let letters = name.to_ascii_lowercase().replace(['-', '_', '.'], "");
        letters.contains("noreply") || letters.contains("donotreply")
    };
    is_in(top, RESERVED)
        || is_in(local, GENERIC_LOCAL_PARTS)
        || is_in(local, BOTS)
        || local.ends_with("-bot")
        || host.rsplit('.').next().is_some_and(|name| is_in(name, EXAMPLE_DOMAINS))
        || host.split('.').any(|label| label.eq_ignore_ascii_case("example"))
        || is_no_reply(local)
        || is_no_reply(host)
}

/// True for a digit, or a letter of a script that separates its words with spaces.
fn is_letter(character: char) -> bool {
    character.is_alphanumeric() && character < '\u{530}'
}

/// The end of the run of letters, dots and hyphens at `start`, as far as a domain may reach.
fn domain_end(text: &str, start: usize) -> usize {
    const LONGEST: usize = 253;
    let near = &text[start..text.floor_char_boundary(start + LONGEST)];
    start + near.find(|c| !is_letter(c) && c != '-' && c != '.').unwrap_or(near.len())
}
