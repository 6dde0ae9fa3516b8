//! Detects personal user names in home folder paths.

use std::ops::Range;

use super::{Detection, Kind, is_in, is_word, run_end, run_start};

/// User names that identify nobody: default accounts of systems and images, and example names.
const GENERIC_USERS: &str = "user users username user_name user-name name yourname your_name \
    your-name yourusername your_username your-username youruser your_user your-user myuser myname \
    me you someone somebody johndoe janedoe foobar nodejs example foo bar test testuser tester \
    demo guest student learner teacher xxx x u admin administrator root default public shared all \
    ubuntu debian centos fedora ec2-user azureuser pi vagrant runner runneradmin travis circleci \
    jenkins gitlab-runner ci build builder buildbot docker node app appuser application dev \
    developer vscode codespace coder gitpod jovyan sagemaker-user linuxbrew git www www-data web \
    deploy nonroot worker agent sandbox workspace project claude codex oai openhands gem ftp \
    postgres redacted containeradministrator containeruser";
/// Words that combine with `GENERIC_USERS` to form names such as `test_user` and `my-account`.
const FILLERS: &str = "my your some the a an other new local fake sample mock dummy account";
/// Folders under which some systems mount `home` or `Users`. Any other parent implies a project.
const MOUNTS: &str = "var usr export data nfs mnt net host private volumes rootfs gpfs";
const FILE_TYPES: &str =
    "html htm php js jsx ts tsx css json md txt py rb vue svg png jpg yml yaml sh";

pub fn at(text: &str, cue: Range<usize>) -> Option<Detection> {
    // The separators before and after `home` or `Users`.
    let (before, after) = match &text[cue.clone()] {
        "Users" => (cue.start.checked_sub(1)?, cue.end),
        ":/users/" => (cue.start + 1, cue.end - 1),
        _ => (cue.start, cue.end - 1),
    };
    let separator = *text.as_bytes().get(after)?;
    let name = match (text.as_bytes()[before], separator) {
        (b'-', b'-') => flattened_name(text, before, after + 1)?,
        (b'/' | b'\\', b'/' | b'\\') if is_at_root(text, before) => {
            name(text, after + 1, separator)
        }
        _ => return None,
    };
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_file = || name.rsplit_once('.').is_some_and(|(_, ending)| is_in(ending, FILE_TYPES));
    let is_person = stem.starts_with(char::is_alphabetic)
        && !is_in(stem, GENERIC_USERS)
        && !stem
            .split(['_', '-', '.'])
            .all(|word| is_in(word, GENERIC_USERS) || is_in(word, FILLERS))
        && !is_in(&name.replace(' ', ""), "allusers defaultuser yourname username")
        && !is_file();
    let range = after + 1..after + 1 + name.len();
    is_person.then(|| Detection::new(Kind::HomePath, range, "user name").context_from(before))
}

/// Whether the separator at `at` starts a path, or follows a drive or a mount point.
fn is_at_root(text: &str, at: usize) -> bool {
    let start = run_start(text, at, 64, |byte| is_word(byte) || byte == b'.');
    let (folder, before) = (&text[start..at], &text[..start]);
    if folder.is_empty() {
        // `~/home/x`, `${root}/home/x` and `@/home/x` are relative; `http://home/x` names a host.
        let is_host = before.ends_with(":/") && !before.ends_with("file:/");
        return !before.ends_with(['~', '}', '@', '*']) && !is_host && !leads_to_route(before);
    }
    let path = &text[run_start(text, at, 200, |byte| is_word(byte) || b"./:".contains(&byte))..at];
    let is_flag = folder.len() == 2 && folder.starts_with('-');
    // A drive under WSL or Git Bash, or a side of a diff.
    let is_letter = folder.len() == 1 && folder != ".";
    let is_mount = before.ends_with('/') && is_in(folder, MOUNTS) || is_wsl(&text[..at]);
    !path.starts_with("http")
        && (is_flag || is_letter || is_mount || folder == "-" || path.ends_with("../.."))
}

/// True if `before` ends in a WSL distribution, as in `\\wsl.localhost\Ubuntu` or `wsl+Ubuntu`.
fn is_wsl(before: &str) -> bool {
    const HOSTS: [&str; 4] = ["wsl.localhost", "wsl$", "wsl+", "wsl%2b"];
    let near = before[before.ceil_char_boundary(before.len().saturating_sub(64))..].to_lowercase();
    let mut names = HOSTS.iter().filter_map(|host| Some(near.rsplit_once(host)?.1));
    // The separator may have been decoded, with the name's first letter, as an escape.
    names.any(|name| name.bytes().skip(1).all(|byte| is_word(byte) || byte == b'.'))
}

/// True if a path after `before` is a web route. `sftp.get("/home/…")` still counts as a file.
fn leads_to_route(before: &str) -> bool {
    const ROUTERS: &str = "app router route routes api axios bp blueprint fastify history";
    const CALLS: &str =
        "fetch navigate redirect route handlefunc getmapping postmapping requestmapping";
    let Some(code) = before.strip_suffix(['"', '\'', '`']) else {
        return ["GET ", "POST ", "PUT ", "PATCH ", "DELETE "]
            .iter()
            .any(|verb| before.ends_with(verb));
    };
    let Some(callee) = code.strip_suffix('(') else {
        return ["href=", "action=", "Link to=", "Route path="]
            .iter()
            .any(|lead| code.ends_with(lead));
    };
    let callee =
        &callee[run_start(callee, callee.len(), 64, |byte| is_word(byte) || byte == b'.')..];
    let mut names = callee.rsplit('.');
    let (method, owner) = (names.next().unwrap_or(""), names.next().unwrap_or(""));
    is_in(method, CALLS)
        || is_in(owner, ROUTERS) && is_in(method, "get post put patch delete all use push")
}

fn name(text: &str, start: usize, separator: u8) -> &str {
    let word_end = |from: usize| {
        let near = &text[from..text.floor_char_boundary(from + 64)];
        let rest = near.trim_start_matches(|c: char| c.is_alphanumeric() || "._-".contains(c));
        from + near.len() - rest.len()
    };
    let mut end = word_end(start);
    // Windows allows a space, as in `Mara Osei`. The next `\` may have been decoded as an escape.
    if text[end..].strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_uppercase)) {
        let second = word_end(end + 1);
        let next = text.as_bytes().get(second).copied().unwrap_or(b'"');
        if next == separator || separator == b'\\' && (next.is_ascii_control() || next == b'"') {
            end = second;
        }
    }
    text[start..end].trim_end_matches(['.', '-'])
}

/// The user name in a path that an agent flattened into a folder name: `projects/-Users-ann-shop`.
fn flattened_name(text: &str, before: usize, start: usize) -> Option<&str> {
    let is_folder = matches!(
        text.as_bytes()[..before],
        [.., b'/' | b'\\'] | [.., b'/' | b'\\', b'A'..=b'Z', b'-']
    );
    is_folder.then(|| &text[start..run_end(text, start, 64, |byte| byte.is_ascii_alphanumeric())])
}
