//! Renders a run for a terminal, with turnlint's own colour codes but none of the recording's.

mod blocks;
mod canvas;
mod comparison;

use super::view::{
    Block, Conversation, Entry, Exchange, Flaw, Link, Mention, Message, Recording, Request, Step,
    Tone, Verdict, Voice,
};
use crate::lint::Level;
use blocks::BlockWriter;
pub use canvas::truncate;
use canvas::{ACCENT, BOLD, Canvas, DIM, PLAIN, Span, tone_style};
pub use comparison::comparison;

const BAR: &str = "│ ";
const INDENTED_BAR: &str = "    │ ";

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub width: usize,
    /// Shows everything in full, including what is normally collapsed or shortened.
    pub all: bool,
}

pub fn run(recording: &Recording, options: Options) -> String {
    let mut screen = Screen::new(options);
    screen.canvas.words((ACCENT, "▌ "), (BOLD, &recording.title));
    if let Some(provenance) = &recording.provenance {
        screen.canvas.words((ACCENT, "▌ "), (DIM, provenance));
    }
    for reason in &recording.redactions {
        screen.canvas.words((ACCENT, "▌ "), (DIM, &format!("Redacted: {reason}")));
    }
    for conversation in &recording.conversations {
        screen.heading(recording, conversation);
        conversation.entries.iter().for_each(|entry| screen.entry(entry));
    }
    screen.canvas.blank_line();
    screen.flaws(&recording.flaws, BAR);
    screen.canvas.finish()
}

/// Lists each request, with how it differs from the one before.
pub fn requests(recording: &Recording, options: Options) -> String {
    let mut screen = Screen::new(options);
    for conversation in &recording.conversations {
        screen.heading(recording, conversation);
        for request in conversation.requests() {
            screen.canvas.blank_line();
            screen.request(request);
        }
    }
    screen.canvas.finish()
}

/// Shows everything that one request sent and received.
pub fn exchange(request: &Request, exchange: &Exchange, options: Options) -> String {
    let mut screen = Screen::new(Options { all: true, ..options });
    screen.request(request);
    for (heading, text) in &exchange.sections {
        screen.canvas.blank_line();
        screen.canvas.row(&[(ACCENT, heading)], (PLAIN, ""));
        screen.canvas.words((DIM, BAR), (PLAIN, text));
    }
    screen.canvas.finish()
}

struct Screen {
    canvas: Canvas,
    all: bool,
}

impl Screen {
    fn new(options: Options) -> Self {
        Self { canvas: Canvas::new(options.width), all: options.all }
    }

    fn blocks(&mut self, gutter: Span<'_>, blocks: &[Block]) {
        BlockWriter { canvas: &mut self.canvas, gutter, show_all: self.all }.draw(blocks);
    }

    fn heading(&mut self, recording: &Recording, conversation: &Conversation) {
        let gutter = (ACCENT, "▌ ");
        if recording.conversations.len() > 1 {
            self.canvas.blank_line();
            let starter = conversation.started_by.as_ref();
            let origin = starter.map(|step| format!(", started by {}", step.text));
            let heading =
                format!("Conversation {}{}", conversation.number, origin.unwrap_or_default());
            self.canvas.words(gutter, (BOLD, &heading));
        }
        for line in [&conversation.counts.join(" · ")].into_iter().chain(&conversation.remarks) {
            self.canvas.words(gutter, (DIM, line));
        }
        self.canvas.blank_line();
    }

    fn entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Message(message) => self.message(message),
            Entry::Steps { steps } => steps.iter().for_each(|step| self.step(step)),
            Entry::Request(request) if self.all => {
                self.canvas.blank_line();
                self.request(request);
                self.canvas.blank_line();
            }
            Entry::Request(request) if request.alerts.is_empty() && request.flaws.is_empty() => {}
            Entry::Request(request) => {
                self.request_row(request);
                self.flaws(&request.flaws, INDENTED_BAR);
            }
            Entry::Verdict(verdict) => self.verdict(verdict),
        }
    }

    fn message(&mut self, message: &Message) {
        self.canvas.blank_line();
        let stands_out = matches!(message.voice, Voice::User | Voice::Answer);
        let (label, bar) = match message.voice {
            _ if stands_out => (ACCENT, ACCENT),
            Voice::Model => (BOLD, DIM),
            _ => (DIM, DIM),
        };
        match message.preview.as_ref().filter(|_| !self.all) {
            Some(preview) => {
                self.canvas
                    .row(&[(label, &message.label), (DIM, ": "), (DIM, preview)], (PLAIN, ""));
            }
            None => {
                self.canvas.row(&[(label, &message.label)], (PLAIN, ""));
                self.blocks((bar, BAR), &message.blocks);
            }
        }
        self.flaws(&message.flaws, BAR);
        if message.voice != Voice::Model {
            self.canvas.blank_line();
        }
    }

    fn step(&mut self, step: &Step) {
        let (style, sign) = tone_style(step.tone);
        let number = format!("{:>3} ", step.number);
        let left = [(DIM, &*number), (BOLD, &step.tool), (PLAIN, "  "), (PLAIN, &step.summary)];
        self.canvas.row(&left, (style, &format!("{sign} {}", step.status)));
        let gutter = (if step.tone == Tone::Good { DIM } else { style }, INDENTED_BAR);
        if step.open || self.all {
            self.blocks(gutter, &step.call);
            if !step.call.is_empty() && !step.result.is_empty() {
                self.canvas.verbatim((gutter.0, "    ├─"), &[]);
            }
            self.blocks(gutter, &step.result);
        }
        for subagent in &step.subagents {
            self.canvas.words(gutter, (DIM, &format!("The subagent’s work is {}.", subagent.text)));
        }
        self.flaws(&step.flaws, INDENTED_BAR);
    }

    fn flaws(&mut self, flaws: &[Flaw], gutter: &str) {
        for flaw in flaws {
            let (style, _) =
                tone_style(if flaw.level == Level::Error { Tone::Bad } else { Tone::Warn });
            let rule = flaw.rule.map(|rule| format!("[{rule}]")).unwrap_or_default();
            let line = format!("{}{rule}: {}", flaw.level.name(), flaw.message);
            self.canvas.words((style, gutter), (style, &line));
        }
    }

    fn request_row(&mut self, request: &Request) {
        let name = format!("Request {}", request.number);
        let alerts: String = request.alerts.iter().map(|alert| format!(" · {alert}")).collect();
        let left = [
            (BOLD, &*name),
            (PLAIN, " · "),
            (PLAIN, &request.summary),
            (tone_style(Tone::Warn).0, &alerts),
        ];
        self.canvas.row(&left, (DIM, &request.size));
    }

    fn request(&mut self, request: &Request) {
        self.request_row(request);
        self.mentions("  new        ", &request.new);
        for rewritten in &request.rewritten {
            let left = [(tone_style(Tone::Warn).0, "  rewritten  "), (PLAIN, &rewritten.link.text)];
            self.canvas.row(&left, (DIM, &rewritten.sizes));
            self.blocks((DIM, INDENTED_BAR), std::slice::from_ref(&rewritten.diff));
        }
        self.mentions("  dropped    ", &request.dropped);
        self.mentions("  sent again ", &request.restored);
        for remark in &request.remarks {
            self.canvas.words((DIM, "  · "), (DIM, remark));
        }
        self.flaws(&request.flaws, INDENTED_BAR);
    }

    fn mentions(&mut self, label: &str, mentions: &[Mention]) {
        for Mention { link, preview, size, .. } in mentions {
            let left = [(DIM, label), (PLAIN, &link.text), (PLAIN, "  "), (DIM, preview)];
            self.canvas.row(&left, (DIM, size));
        }
    }

    fn verdict(&mut self, verdict: &Verdict) {
        self.canvas.blank_line();
        let (style, sign) = tone_style(verdict.tone);
        self.canvas.words((style, &format!("{sign} ")), (style.bold(), &verdict.headline));
        let mut lines = Vec::from_iter(verdict.quote.iter().map(|it| format!("Claim: “{it}”")));
        lines.push(format!("Evidence: {}", Link::text_of(&verdict.evidence)));
        lines.extend(
            verdict.caveats.iter().map(|it| format!("Caveat: {}", Link::text_of(&it.text))),
        );
        if !verdict.changed.is_empty() {
            lines.push(format!("Changed: {}", verdict.changed.join(", ")));
        }
        for line in &lines {
            self.canvas.words((style, BAR), (PLAIN, line));
        }
        self.canvas.blank_line();
    }
}
