//! What a script asks of an engine, whatever its language.

use deltacheck_model::{Definition, Form, Request, Scan};

/// A step before the one that fails.
pub(crate) enum Move {
    /// A writer takes its snapshot, in this variable.
    Open(String),
    /// This variable takes the latest version.
    Label(String),
    /// Keeps two commits from having the same time.
    Pause,
    Write(Write),
    /// A write that is refused, and yet belongs to the case.
    Refused(Write),
}

pub(crate) enum Call {
    Write(Write),
    Select(Read),
    Changes(Range),
    History,
}

pub(crate) struct Write {
    /// The variable that holds its snapshot. Without one, it opens the table.
    pub writer: Option<String>,
    /// A later step starts from the snapshot that this one leaves in that variable.
    pub is_kept: bool,
    pub request: Request,
    /// The table as the writer sees it.
    pub on: Definition,
    /// Where a RESTORE goes, or what a VACUUM keeps.
    pub points: Vec<Point>,
    pub form: Form,
    /// There is no table yet.
    pub is_first: bool,
}

pub(crate) struct Read {
    pub writer: Option<String>,
    pub at: Option<Point>,
    pub scan: Scan,
    pub on: Definition,
    pub form: Form,
}

impl Read {
    /// Of every row of the latest version.
    pub fn whole(on: &Definition) -> Self {
        Self { writer: None, at: None, scan: Scan::default(), on: on.clone(), form: Form::default() }
    }
}

/// Of the change feed.
pub(crate) struct Range {
    pub from: Point,
    pub to: Option<Point>,
    /// A projection.
    pub columns: Option<Vec<String>>,
}

/// A place in the table's history. A version is a number or a variable.
pub(crate) enum Point {
    Version(String),
    /// Milliseconds since 1970.
    Time(i64),
    /// The time of a version's commit, or the millisecond before it.
    Commit {
        version: String,
        is_before: bool,
    },
}

impl Point {
    /// Whichever of two names fits its kind.
    pub fn choose<'a>(&self, of_version: &'a str, of_time: &'a str) -> &'a str {
        if matches!(self, Self::Version(_)) { of_version } else { of_time }
    }
}
