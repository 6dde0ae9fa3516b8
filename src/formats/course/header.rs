//! Reads and writes the header, which is the first record.

use crate::formats::{ConvertError, Job, Losses, wire};
use crate::input::json::{Member, Node, Str, write};
use crate::model::{Conversation, Header, Provenance, Redactions, Role, Text};
use crate::text::nearest;

pub fn read(raw: &Node) -> Header {
    // Treat null as an empty string, so that a finding can point at it.
    let text = |key: &str| {
        let value = &raw.member(key)?.value;
        Some(Text { text: value.as_string().cloned().unwrap_or_default(), span: value.span })
    };
    let reason =
        |item: &Node| item.as_string().cloned().unwrap_or_else(|| write::spaced(item).into());
    Header {
        provenance: match raw.str("provenance") {
            Some("course-made-sample") => Some(Provenance::MadeSample),
            Some("teacher-recording") => Some(Provenance::TeacherRecording),
            _ => None,
        },
        agent: text("agent"),
        agent_version: text("agent_version"),
        agent_license: text("agent_license"),
        recorded_on: text("recorded_on"),
        configuration: text("configuration"),
        task: text("task"),
        note: text("note"),
        redactions: raw.get("redactions").filter(|list| list.is_array()).map(|list| Redactions {
            reasons: list.items().iter().map(reason).collect(),
            span: list.span,
        }),
        raw: raw.clone(),
    }
}

const FORMAT: &str = "course-session";
const WIRE: &str = "chat-completions";
const FIXED: [&str; 4] = ["kind", "format", "format_version", "wire"];
const RECONSTRUCTED: &str = "The requests were reconstructed from a list of messages: what each \
                             really sent was not recorded.";

/// The header of a real run of which nothing is known yet.
fn blank() -> Node {
    let unknown = |key| (key, Node::default());
    Node::object([
        ("kind", "header".into()),
        ("format", FORMAT.into()),
        ("format_version", 1.into()),
        ("provenance", "teacher-recording".into()),
        unknown("agent"),
        unknown("agent_version"),
        unknown("agent_license"),
        unknown("recorded_on"),
        unknown("configuration"),
        ("wire", WIRE.into()),
        ("response_assembled_from_stream", false.into()),
        unknown("task"),
        ("redactions", Node::array([])),
    ])
}

/// Makes a header from `meta` alone.
pub fn new_header(meta: &[(String, String)]) -> Result<Node, ConvertError> {
    checked(with_meta(blank(), meta)?)
}

/// A request log's header as a course recording would have it.
pub fn as_course_header(header: &Node) -> Node {
    Node { span: header.span, ..header.with("format", FORMAT.into()).with("wire", WIRE.into()) }
}

/// Builds a conversation's header from its source and from `--meta`.
pub(super) fn make(
    job: &Job<'_>,
    conversation: &Conversation,
    losses: &mut Losses,
) -> Result<Node, ConvertError> {
    let known = |field: fn(&Header) -> &Option<Text>| {
        job.header.and_then(|header| field(header).clone()).map(|text| text.text)
    };
    let or_null = |text: Option<Str>| text.map(Node::from).unwrap_or_default();
    let prompt = conversation.messages().find(|m| m.role == Role::User && !m.injected);
    let day = conversation.messages().find_map(|m| Some(m.time.as_ref()?.get(..10)?.into()));
    let fields = [
        ("agent", known(|header| &header.agent)),
        ("agent_version", known(|header| &header.agent_version)),
        ("agent_license", known(|header| &header.agent_license)),
        ("recorded_on", known(|header| &header.recorded_on).or(day)),
        ("configuration", known(|header| &header.configuration)),
        ("task", known(|header| &header.task).or(prompt.map(|m| m.text().into()))),
    ];
    let made = fields.into_iter().fold(blank(), |made, (key, text)| made.with(key, or_null(text)));
    // A course recording and a request log have a header of this kind already.
    let is_course = job.from.name == super::FORMAT.name;
    let own = job.header.filter(|header| is_course || wire::is_header(&header.raw));
    let own = own.map(|header| as_course_header(&header.raw));
    let header = with_meta(own.unwrap_or(made), job.meta)?;
    if header.get("recorded_on").is_none() {
        return Err(ConvertError::NoDate);
    }
    let fill = |member: &Member| match member.value.is_null() {
        true => Member::new(member.key.text(), losses.unknown_meta(&member.key)),
        false => member.clone(),
    };
    let header = Node::from_members(header.members().iter().map(fill));
    if !super::write::real_requests(conversation).is_empty() {
        return checked(header);
    }
    let note =
        header.str("note").map_or(RECONSTRUCTED.into(), |note| format!("{note} {RECONSTRUCTED}"));
    checked(header.with("note", note.into()))
}

pub(super) fn with_meta(mut header: Node, meta: &[(String, String)]) -> Result<Node, ConvertError> {
    for (key, value) in meta {
        let keys = header.members().iter().map(|member| member.key.as_str());
        let typo = nearest(key, keys).filter(|_| header.member(key).is_none() && key != "note");
        if let Some(meant) = typo {
            return Err(ConvertError::UnknownMeta { key: key.clone(), nearest: meant.into() });
        }
        let value = match key.as_str() {
            key if FIXED.contains(&key) => {
                return Err(ConvertError::FixedMeta(key.into()));
            }
            "redactions" => {
                Node::array(header.list(key).iter().cloned().chain([value.as_str().into()]))
            }
            "response_assembled_from_stream" => {
                value.parse::<bool>().map_or_else(|_| value.as_str().into(), Node::from)
            }
            _ => value.as_str().into(),
        };
        header = header.with(key, value);
    }
    Ok(header)
}

pub(super) fn checked(header: Node) -> Result<Node, ConvertError> {
    let mut problems = Vec::new();
    super::HEADER.check(&header, &mut problems);
    match problems.first() {
        Some(problem) => Err(ConvertError::InvalidHeader(problem.message.clone())),
        None => Ok(header),
    }
}
