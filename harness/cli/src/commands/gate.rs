//! Whether a run passes.

use deltacheck_core::{Finding, KnownFinding, Severity};

use crate::args::GateArgs;
use crate::campaign::Ledger;
use crate::exit::{Error, Result, Status};

pub fn fails(finding: &Finding, gate: &GateArgs) -> bool {
    let severity = finding.failure.signature.severity;
    finding.known.is_none() && (severity == Severity::Violation || (gate.strict && severity == Severity::Divergence))
}

/// The entries that no longer fail, and are the user's to remove.
pub fn stale<'a>(ledger: &'a Ledger, gate: &GateArgs) -> &'a [KnownFinding] {
    if gate.known.is_some() { &ledger.gone } else { &[] }
}

pub fn is_red(ledger: &Ledger, gate: &GateArgs) -> bool {
    !stale(ledger, gate).is_empty() || ledger.findings.iter().any(|listed| fails(&listed.first.finding, gate))
}

pub fn status(ledger: &Ledger, gate: &GateArgs) -> Result<Status> {
    if is_red(ledger, gate) {
        return Ok(Status::Failed);
    }
    if ledger.tally.total().ran == 0 {
        return Err(Error::not_done("no step ran, so nothing was checked"));
    }
    Ok(Status::NothingNew)
}
