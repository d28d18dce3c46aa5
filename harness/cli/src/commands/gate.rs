//! Whether a run passes.

use deltacheck_core::{Finding, Severity};

use crate::args::GateArgs;
use crate::campaign::Ledger;
use crate::exit::{Error, Result, Status};

pub fn fails(finding: &Finding, gate: &GateArgs) -> bool {
    let severity = finding.failure.signature.severity;
    finding.known.is_none() && (severity == Severity::Violation || (gate.strict && severity == Severity::Divergence))
}

pub fn status(ledger: &Ledger, gate: &GateArgs) -> Result<Status> {
    let outdated = gate.known.is_some() && !ledger.gone.is_empty();
    if outdated || ledger.findings.iter().any(|listed| fails(&listed.first.finding, gate)) {
        return Ok(Status::Failed);
    }
    if ledger.tally.total().ran == 0 {
        return Err(Error::not_done("no step ran, so nothing was checked"));
    }
    Ok(Status::NothingNew)
}
