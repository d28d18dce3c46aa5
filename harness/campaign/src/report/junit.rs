//! `junit.xml`: a test case for each test of the fixed suite, each other finding, each stale entry and each gap.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::record::{FindingRecord, Report, TestRecord, TestResult, Verdict};
use crate::words::printable;

pub(super) fn junit(report: &Report) -> Result<String, quick_junit::SerializeError> {
    let test = |name: &str, status, message: &str| case(&report.engine, name, status, message, "");
    let is_suite = report.is_of_the_suite();
    let mut suite = TestSuite::new(xml_text(&format!("deltacheck {}", report.engine)));
    suite.set_time(Duration::try_from_secs_f64(report.seconds).unwrap_or_default());
    if report.verdict == Verdict::Unfinished {
        let error = TestCaseStatus::non_success(NonSuccessKind::Error);
        suite.add_test_case(test("the run is complete", error, &report.reason));
    } else if !is_suite {
        suite.add_test_case(test("the run is complete", TestCaseStatus::success(), ""));
    }
    if is_suite {
        suite.add_test_cases(report.tests.iter().map(|test| of_test(test, report)));
    }
    let has_test = |finding: &&FindingRecord| {
        let stands_for_it = |test: &&TestRecord| test.result == TestResult::Fail || !finding.more.fails;
        is_suite && report.tests.iter().filter(stands_for_it).any(|test| test.findings.contains(&finding.fingerprint))
    };
    suite.add_test_cases(report.findings.iter().filter(|finding| !has_test(finding)).map(of_finding));
    let stale = "It no longer fails: remove it from the known findings";
    suite.add_test_cases(report.stale.iter().map(|id| test(&format!("known finding {id}"), failure(), stale)));

    let gaps = report.gaps();
    if !is_suite {
        suite.add_test_cases(gaps.iter().map(|(heading, text)| test(heading, TestCaseStatus::skipped(), text)));
    }
    let lines = gaps.iter().map(|(heading, text)| format!("\n{heading}: {text}"));
    suite.set_system_out(xml_text(&format!("{}.{}", report.reason, lines.collect::<String>())));
    let mut all = quick_junit::Report::new("deltacheck");
    all.add_test_suite(suite).to_string()
}

fn failure() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Failure)
}

fn case(class: &str, name: &str, mut status: TestCaseStatus, message: &str, text: &str) -> TestCase {
    status.set_message(xml_text(message)).set_description(xml_text(text));
    let mut case = TestCase::new(xml_text(name), status);
    case.set_classname(xml_text(class));
    case
}

fn of_test(test: &TestRecord, report: &Report) -> TestCase {
    let status = match test.result {
        TestResult::Pass => TestCaseStatus::success(),
        TestResult::Fail => failure(),
        TestResult::Known | TestResult::Unsupported | TestResult::Unjudged => TestCaseStatus::skipped(),
    };
    let findings: Vec<_> = report.findings.iter().filter(|it| test.findings.contains(&it.fingerprint)).collect();
    let cause = test.cause.as_ref().or(findings.first().map(|finding| &finding.title));
    let message = format!("{}{}", test.result, cause.map(|cause| format!(": {cause}")).unwrap_or_default());
    let text: Vec<String> = findings.into_iter().map(account).collect();
    case(&test.engine, &test.name, status, &message, &text.join("\n\n"))
}

fn of_finding(finding: &FindingRecord) -> TestCase {
    let status = if finding.more.fails { failure() } else { TestCaseStatus::skipped() };
    let message = format!("{} {}: {}", if finding.known { "known" } else { "new" }, finding.severity, finding.title);
    let name = format!("{} ({})", finding.title, finding.fingerprint);
    case(finding.culprit(), &name, status, &message, &account(finding))
}

fn account(finding: &FindingRecord) -> String {
    let (more, replay) = (&finding.more, finding.more.replay.as_deref().unwrap_or_default());
    format!("{}\n{}\n\n{}\n{replay}", more.sql, more.detail, finding.circumstances())
}

/// XML has no way to write most control characters, or these two.
fn xml_text(text: &str) -> String {
    printable(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
