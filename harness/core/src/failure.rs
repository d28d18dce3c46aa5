//! One mismatch between an engine and the model, as a check saw it.

use std::fmt;

use deltacheck_model::FloatOrder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::facts::Facts;
use crate::race::timeline::Timeline;

/// How many words of an error message tell it from others.
const ERROR_WORDS: usize = 16;

/// The checks, as signatures and known findings name them. The table in `docs/checks.md` is made from this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::AsRefStr, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Check {
    /// A valid step succeeds, and an invalid one is refused.
    Outcome,
    /// The files that a write adds obey the rules of the protocol.
    Protocol,
    /// After a write, the files hold the model's rows, schema, partitioning, properties, constraints and column rules,
    /// under the same table id. The engine, opening the table afresh, reads the same. After an error, nothing has changed.
    Snapshot,
    /// What is committed from an old snapshot, or in a race, fits a serial order that the table allows.
    Isolation,
    /// After its own write, a writer holds a version that exists, with that version's rows.
    WriterSnapshot,
    /// A read with no filter gives the right columns and rows.
    Read,
    /// A read with a filter gives the right rows, however the engine skips files.
    FilteredRead,
    /// An earlier version still reads as it did.
    TimeTravel,
    /// The change feed tells what each version did to the rows.
    ChangeFeed,
    /// The history lists every retained commit, newest first. The times of commits that were made in a race may have any
    /// order. Where a commit has no `commitInfo`, a fault in it is only a divergence.
    History,
    /// A streaming reader resumes where it stopped, and gets each row once.
    Stream,
    /// After a VACUUM or a log cleanup, the files still hold the twelve oldest retained versions and their changes. A
    /// version counts as long as it is in the log, even if cleanup was free to take it.
    Retention,
    /// A dry run deletes nothing, and no operation changes a folder that is not a table.
    Untouched,
    /// A clone starts with its table's rows, and a write to either leaves the other alone.
    Clone,
    /// The counts of rows and files that a write reports are true. Files are not counted under deletion vectors.
    Metrics,
    /// A write follows the options of its form, such as a codec or the size of a row group, as far as the
    /// files show them.
    Form,
    /// A purge of the whole table leaves no deletion vector. A data file has no stray column, and has the statistics
    /// that the table names; or else the engine diverges. The rest are advisories: a DELETE of whole partitions rewrites
    /// nothing, OPTIMIZE leaves one small file in each partition, files keep to a target size, and a read of one
    /// partition opens no other.
    Layout,
    /// A table that no reader may take, such as one with an unknown reader feature, is refused.
    Refusal,
    /// A table that no case made, as `conform` has them, reads as it does on Delta Spark.
    GivenTable,
    /// The engine does not panic, abort, hang or run away with memory.
    Crash,
}

impl Check {
    /// Every check.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// How much a failure weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Breaks the protocol or SQL.
    Violation,
    /// Differs from Delta Spark where neither the protocol nor SQL decides.
    Divergence,
    /// Correct, but poor.
    Advisory,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Violation => "violation",
            Self::Divergence => "divergence",
            Self::Advisory => "advisory",
        })
    }
}

/// Which side of an engine is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Blame {
    /// The files are wrong, or a write has the wrong outcome.
    Writer,
    /// The files are right, and the engine's read of them is not.
    Reader,
    /// The engine crashed, or does not show its files.
    Unknown,
}

/// What shrinking keeps. It holds no path, id or value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// How much it weighs.
    pub severity: Severity,
    /// The name of a [`Check`], or of the oracle of a fuzz target.
    pub check: String,
    /// Which rule of that check is broken.
    pub rule: String,
    /// The kind of step that fails, such as `merge`.
    pub operation: String,
    /// The plain words of the engine's error, if there was one.
    pub error: String,
    /// As `NAME@VERSION`, where another engine than the writer failed.
    #[serde(default)]
    pub reader: Option<String>,
}

impl Signature {
    /// Whether `check` found it.
    pub fn is_of(&self, check: Check) -> bool {
        self.check == check.as_ref()
    }
}

/// One mismatch between an engine and the model, as a check saw it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// What tells it from other failures.
    pub signature: Signature,
    /// What went wrong, in one line.
    pub title: String,
    /// A diff of rows, or the engine's own message.
    pub detail: String,
    /// Which side of the engine is at fault.
    pub blame: Blame,
    /// Counted from 0.
    pub step: usize,
    /// Of the step that fails, as they were on this engine.
    pub facts: Facts,
    /// Where a probe has failed: the case, ending with that read as a step of its own.
    pub witness: Option<Case>,
    /// Of the race that it ends. `detail` ends with the same as text.
    #[serde(default)]
    pub timeline: Option<Timeline>,
}

impl Failure {
    /// A violation of one rule of a [`Check`]. The runner fills in the step and the operation.
    pub fn new(check: impl AsRef<str>, rule: &str, title: impl Into<String>) -> Self {
        let signature = Signature {
            severity: Severity::Violation,
            check: check.as_ref().to_owned(),
            rule: rule.to_owned(),
            operation: String::new(),
            error: String::new(),
            reader: None,
        };
        Self {
            signature,
            title: title.into(),
            detail: String::new(),
            blame: Blame::Unknown,
            step: 0,
            facts: Facts::default(),
            witness: None,
            timeline: None,
        }
    }

    /// Sets its severity.
    pub fn severity(mut self, severity: Severity) -> Self {
        self.signature.severity = severity;
        self
    }

    /// Sets who is at fault.
    pub fn blame(mut self, blame: Blame) -> Self {
        self.blame = blame;
        self
    }

    /// Sets its detail.
    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = detail.into();
        self
    }

    /// Attaches an engine's message.
    pub fn error(mut self, message: &str) -> Self {
        self.signature.error = plain_words(message);
        self.detail(message)
    }

    /// An engine that starts anew has lost its writers, so the case cannot go on.
    pub(crate) fn ended_the_process(&self) -> bool {
        self.signature.is_of(Check::Crash) && self.signature.rule != "panic"
    }

    /// Whether it is a broken must of the protocol, after which a wrong read is no reader's fault.
    pub(crate) fn spoils_the_files(&self) -> bool {
        let signature = &self.signature;
        signature.is_of(Check::Protocol)
            && signature.severity == Severity::Violation
            && signature.rule != "action.table-id"
    }

    /// Places a failure that no runner has seen at a step of `case`, with the facts that the model has there.
    pub fn at_step(mut self, case: &Case, step: usize, order: FloatOrder) -> Self {
        let own = case.up_to(step);
        let facts = Facts::of(&own, order).into_iter().flatten().nth(own.steps.len().saturating_sub(1));
        self.facts = facts.unwrap_or_default();
        self.place(case, step);
        self
    }

    /// Places the failure at a step of `case`.
    pub(crate) fn place(&mut self, case: &Case, step: usize) {
        self.step = step;
        let failing = self.witness.as_ref().map_or(case.steps.get(step), |witness| witness.steps.last());
        // In a race, a check may have named the actor's own.
        if self.signature.operation.is_empty() {
            failing.map_or("", |step| step.action.name()).clone_into(&mut self.signature.operation);
        }
    }
}

/// The first line of a message without what varies from case to case: anything quoted or bracketed, and any word
/// that is not plain lower-case prose.
fn plain_words(message: &str) -> String {
    let mut prose = String::new();
    let mut closers: Vec<char> = Vec::new();
    let mut previous = ' ';
    // DataFusion puts the rule that failed on the first line, and the cause after it.
    let message = message.rsplit("caused by\n").next().unwrap_or(message);
    for letter in message.lines().next().unwrap_or_default().chars() {
        match letter {
            _ if closers.last() == Some(&letter) => drop(closers.pop()),
            '\'' | '"' | '`' if closers.is_empty() && !previous.is_alphabetic() => closers.push(letter),
            _ if closers.last().is_some_and(|closer| "'\"`".contains(*closer)) => {}
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            _ if closers.is_empty() => prose.push(letter),
            _ => {}
        }
        previous = letter;
    }
    let words = prose.split_whitespace().map(|word| word.trim_end_matches([':', ',', '.', ';']));
    let plain = words.filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase()));
    plain.filter(|word| *word != "error").take(ERROR_WORDS).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::plain_words;

    #[test]
    fn messages_that_differ_in_values_alone_have_the_same_words() {
        let one = plain_words("Cast error: can't cast 'a (b' to Int32 in p=1/part-0.parquet (row 3)\nmore");
        assert_eq!(one, "cast to in");
        assert_eq!(one, plain_words("Cast error: can't cast '7' to Decimal128(9, 2) in part-9.parquet (row 1)"));
        assert_ne!(one, plain_words("Cast error: overflow in Int32"));
    }
}
