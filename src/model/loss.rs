//! The kinds of things that reading or converting a recording can leave out or change.

macro_rules! losses {
    ($($action:literal { $($kind:ident => $text:literal,)+ })+) => {
        /// `convert --format json` gives these names, so they are stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Loss {
            $($($kind,)+)+
        }

        impl Loss {
            /// The line that reports it, with `{}` for the name of what was affected.
            pub fn template(self) -> &'static str {
                match self {
                    $($(Self::$kind => concat!($action, ": ", $text),)+)+
                }
            }
        }
    };
}

losses! {
    "left out" {
        CopiedMeta => "--meta, as a file that stays in its format is copied",
        UnusedMeta => "--meta `{}`, as this format has no such field",
        CutAnswer => "the answer, which these steps alone would give another verdict",
        CutSubagent => "the conversation of a subagent that these steps started",
        Header => "the header",
        HeaderDetails => "the header, except its agent, version and note",
        Subagent => "which call started a subagent's conversation",
        SubagentFiles => "references to subagents in other files",
        RequestBounds => "where each request began",
        RequestChanges => "a request's changes to earlier messages; see --request",
        ChangedReply => "one version of a reply that came back changed; see --request",
        FailedRequest => "a request that got no reply",
        WrapperField => "the wrapper's `{}`",
        WrapperItems => "the other items of an array around the messages",
        Envelopes => "what the log holds around each message",
        SnapshotEvents => "the events around the last snapshot of the messages",
        RolloutEvents => "the rollout's events and bookkeeping",
        RolledBackTurns => "turns that were rolled back",
        Bookkeeping => "the log's bookkeeping, attachments and second copies of results",
        CommandMarkup => "the markup around a typed command",
        RewoundBranches => "branches that were rewound",
        Setting => "the setting `{}`",
        Model => "the model's name",
        Tools => "the definitions of the tools",
        UnnamedTool => "a tool without a name",
        BuiltInTool => "the built-in tool `{}`",
        ToolField => "a tool's `{}`",
        NoRole => "an entry without a role",
        Event => "`{}`, which is not a turn of the conversation",
        Progress => "a report on a call that was still running",
        NestedCall => "a call inside a result",
        MessageField => "a message's `{}`",
        EmptyMessage => "a message with nothing in it",
        BlankText => "text that is only whitespace",
        ResultToolName => "the name of another tool on a result",
        SealedReasoning => "the signed or encrypted form of reasoning",
        MediaField => "an attachment's `{}`",
        InvalidTime => "a time that is not in ISO 8601",
        ResultTime => "the time of a result",
        Unreadable => "what could not be read",
        ResponseDetails => "the response's details, such as its id and why it ended",
        RequestSwitch => "a later request's change of {}; see --request",
        Unsent => "{} after the last reply, which no request carried",
        RepeatedKey => "the earlier value of the repeated key `{}`",
        Usage => "token usage",
        ReplyModel => "the model that gave a reply",
        MessageTime => "the time of a message",
        InjectedMark => "the mark on a message that the agent wrote itself",
        Media => "{} that this format cannot hold there, or in that form",
        Reasoning => "reasoning",
        SessionEvents => "the session's events and bookkeeping",
        TraceDetails => "the trace's spans and their other attributes",
        EvalDetails => "the evaluation's settings, scores and events",
        OpenCallCause => "why a call has no result, so that it is now dangling",
        LoneReasoning => "reasoning that nothing follows",
        ExtraStops => "the stop sequences after the fourth",
        SettingWithoutTools => "the setting `{}`, as there are no tools",
        StrayResult => "a result that answers no open call",
        Namespace => "the namespace of a tool or a call",
        UnknownPart => "a part of an unknown kind",
    }
    "changed" {
        CutEmptyReply => "the last request, which carries the last result, has an empty reply",
        ResultMoved => "a result that was separated from its call now follows it",
        ResultsSorted => "the results of a batch are now in the order of their calls",
        OrphanAsObservation => "a result that answers no call is now an observation, with its id in `extra`",
        DeveloperAsSystem => "a developer's instructions are now the system's",
        BuiltInAsFunction => "the built-in tool `{}` is now a function",
        BuiltInCall => "a call to a built-in tool is now a function call",
        FreeTextAsFunction => "a tool that takes free text is now a function",
        SchemaType => "a tool's schema now has the type `object`",
        CallType => "a call without a `type` now has the type `function`",
        EncodedArguments => "arguments given as an object are now a JSON string",
        FileName => "a file without a name is now named `attachment`",
        LoneSurrogate => "half of a character is now U+FFFD",
        UnknownMeta => "{} is `unknown`; give it with --meta {}=…",
        DefaultMaxTokens => "max_tokens is {}; give it with --meta max_tokens=…",
        FailedMarker => "the result of a failed call now starts with `{}`",
        FailureWithoutText => "a failed result with no text, or with an image, now starts with `[Tool error]`",
        DeniedMarker => "the result of a denied call now starts with `{}`",
        WrappedArguments => "arguments that are not a JSON object are now the `{}` of one",
        ToolName => "the tool `{}` has a new name, as this format refuses its own or has no namespaces",
        CallMoved => "a call in another's message is now in one of the assistant's",
        CallInText => "a call in the text of a reply is now a tool call",
        EmptyCalls => "an empty list of calls is now no list",
        ResultAdded => "a call without a result now has one that says so",
        ImageType => "an image's media type is now that of its bytes",
        SchemaUnion => "the `{}` at the top of a tool's schema is now only its properties",
        InstructionsMoved => "instructions now follow the user's next turn, as the API needs",
        InstructionsAsReminder => "instructions that follow a reply are now a reminder in the user's role",
        TrailingSpace => "the last reply no longer ends in white space",
        RefusalAsText => "a refusal is now plain text",
        NotFinite => "a number that JSON does not have, such as NaN, is now null",
        NamespaceDescription => "a namespace's description is now its name",
        SharedResult => "a result that answered several calls is now that of each",
        IdAdded => "a call or result without an id was given one",
        InvalidId => "an id that this format does not allow was replaced, in its call and its result",
        ReusedId => "an id that was used before was replaced, in its call and its result",
    }
    "kept" {
        Refused => "{}, which the API refuses; --normalize repairs it",
        UnknownImage => "an image whose bytes are of no type that the API takes",
    }
    "left out or changed" {
        Other => "other things",
    }
}

impl Loss {
    /// If this loss repairs something that an API refuses, what that is.
    pub fn repairs(self) -> Option<&'static str> {
        Some(match self {
            Self::InvalidId => "a call id",
            Self::ToolName => "a tool's name",
            Self::CallMoved => "a call in another's message",
            Self::EmptyCalls => "an empty list of calls",
            Self::ExtraStops => "a fifth stop sequence",
            Self::SettingWithoutTools => "a setting for tools, without tools",
            Self::ImageType => "an image's media type",
            Self::SchemaUnion => "a choice at the top of a tool's schema",
            Self::InstructionsMoved | Self::InstructionsAsReminder => {
                "the place of a system message"
            }
            Self::LoneReasoning => "reasoning that nothing follows",
            Self::TrailingSpace => "white space at the end of the last reply",
            Self::FailureWithoutText => "`is_error` with no text or with an image",
            _ => return None,
        })
    }
}
