//! `junit.xml`: one test for the run, and one for each finding and each stale entry.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::printable;
use super::record::{FindingRecord, Record, Verdict};

struct Test {
    class: String,
    name: String,
    /// The element that says how it ended, with its message and its text. A test that passes has none.
    end: Option<(&'static str, String, String)>,
}

pub fn junit(record: &Record) -> io::Result<Vec<u8>> {
    let tests = tests(record);
    let count = |kind| tests.iter().filter(|test| test.end.as_ref().is_some_and(|end| end.0 == kind)).count();
    let totals = [
        ("name", format!("deltacheck {}", xml_text(&record.engine))),
        ("tests", tests.len().to_string()),
        ("failures", count("failure").to_string()),
        ("errors", count("error").to_string()),
        ("skipped", count("skipped").to_string()),
        ("time", record.seconds.to_string()),
    ];
    let totals = totals.iter().map(|(name, value)| (*name, value.as_str()));

    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite.write_inner_content(|xml| tests.iter().try_for_each(|test| write_test(xml, test))).map(drop)
    })?;
    Ok(xml.into_inner())
}

fn write_test(xml: &mut Writer<Vec<u8>>, test: &Test) -> io::Result<()> {
    let (class, name) = (xml_text(&test.class), xml_text(&test.name));
    let element = xml.create_element("testcase").with_attributes([("classname", &*class), ("name", &*name)]);
    let Some((kind, message, text)) = &test.end else { return element.write_empty().map(drop) };
    let end = |xml: &mut Writer<Vec<u8>>| {
        let element = xml.create_element(*kind).with_attribute(("message", &*xml_text(message)));
        element.write_text_content(BytesText::new(&xml_text(text))).map(drop)
    };
    element.write_inner_content(end).map(drop)
}

fn tests(record: &Record) -> Vec<Test> {
    let test = |name: String, end| Test { class: record.engine.clone(), name, end };
    let unfinished = (record.verdict == Verdict::Unfinished).then(|| ("error", record.headline(), String::new()));
    let stale = record.stale.iter().map(|id| {
        let end = ("failure", "It no longer fails: remove it from the known findings".to_owned(), String::new());
        test(format!("known finding {id}"), Some(end))
    });
    let findings = record.findings.iter().map(of_finding);
    [test("the run is complete".to_owned(), unfinished)].into_iter().chain(findings).chain(stale).collect()
}

fn of_finding(finding: &FindingRecord) -> Test {
    let more = &finding.more;
    let message = format!("{} {}: {}", if finding.known { "known" } else { "new" }, finding.severity, finding.title);
    let replay = more.replay.as_deref().unwrap_or_default();
    let text = format!("{}\n{}\n\n{}\n{replay}", more.sql, more.detail, finding.circumstances());
    Test {
        class: finding.culprit().to_owned(),
        name: format!("{} ({})", finding.title, finding.fingerprint),
        end: Some((if more.fails { "failure" } else { "skipped" }, message, text)),
    }
}

/// XML has no way to write most control characters, or these two.
fn xml_text(text: &str) -> String {
    printable(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
