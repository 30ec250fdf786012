use std::fmt::{self, Display};

/// Why a model could not be read, profiled or reported. The message names the place and the remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// Boxed, so that a `Result` stays small in the loops that read a file.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    message: String,
    unmatched: Option<Unmatched>,
}

/// What a setting names, and a model lacks. That is no fault where another model in the same command has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Unmatched {
    Tensor(String),
    Loop(String),
    Op(String),
    Size(String),
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Display) -> Self {
        Self(Box::new(Details { message: message.to_string(), unmatched: None }))
    }

    /// Puts the file or node at fault before the message.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    pub(crate) fn lacking(mut self, unmatched: Unmatched) -> Self {
        self.0.unmatched = Some(unmatched);
        self
    }

    pub(crate) fn unmatched(&self) -> Option<&Unmatched> {
        self.0.unmatched.as_ref()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    (lacking $unmatched:expr, $($message:tt)*) => {
        return Err($crate::base::error::Error::new(format_args!($($message)*)).lacking($unmatched))
    };
    (past limit $($excess:tt)*) => {
        $crate::base::error::bail!(
            "{}, which is the limit; export the model again, or in parts if it is meant to be so large",
            format_args!($($excess)*)
        )
    };
    ($($message:tt)*) => { return Err($crate::base::error::Error::new(format_args!($($message)*))) };
}
pub(crate) use bail;

/// A name from a file as it stands in a message: quoted, escaped, and cut short if it is huge.
pub(crate) fn quoted(name: &str) -> String {
    const LONGEST: usize = 300;
    let shown: String = name.chars().take(LONGEST).collect();
    format!("`{}{}`", shown.escape_debug(), if shown.len() < name.len() { "…" } else { "" })
}

/// The first few names, for a message that offers alternatives.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 8;
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(MOST).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
