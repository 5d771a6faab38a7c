//! What `diff --since` found, as the JUnit XML that CI services show. Each function is a test case.

use std::io;

use nxlab_core::text::escaped;
use nxlab_engine::since::{FunctionResult, Status};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::SinceReport;
use super::since::{accepting_entry, detail};

impl SinceReport<'_> {
    pub fn junit(&self) -> io::Result<Vec<u8>> {
        let results = self.results;
        let counts = [
            ("tests", results.functions.len()),
            ("failures", results.count(Status::Differs)),
            ("skipped", results.count(Status::Skipped) + results.count(Status::Accepted)),
        ];
        let counts = counts.map(|(name, count)| (name, count.to_string()));
        let counts = || counts.iter().map(|(name, count)| (*name, count.as_str()));
        let name = escaped(&format!("nxlab diff --since {}", self.revision));
        let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
        writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        writer.create_element("testsuites").with_attributes(counts()).write_inner_content(|writer| {
            let suite =
                writer.create_element("testsuite").with_attribute(("name", name.as_str())).with_attributes(counts());
            suite.write_inner_content(|writer| {
                results.functions.iter().try_for_each(|it| self.write_case(writer, it))
            })?;
            Ok(())
        })?;
        Ok([writer.into_inner(), b"\n".to_vec()].concat())
    }

    /// XML can't hold every character, so those that can't be seen are spelt out.
    fn write_case(&self, writer: &mut Writer<Vec<u8>>, function: &FunctionResult) -> io::Result<()> {
        let file = escaped(&function.file.to_string_lossy());
        let name = if function.name.is_empty() { file.clone() } else { escaped(&function.name) };
        let case = writer.create_element("testcase").with_attributes([
            ("classname", &*file),
            ("name", &*name),
            ("file", &*file),
        ]);
        let message = escaped(&detail(function));
        case.write_inner_content(|writer| {
            match function.status() {
                Status::Same => writer.create_element("system-out").write_text_content(BytesText::new(&message))?,
                Status::Skipped | Status::Accepted => {
                    writer.create_element("skipped").with_attribute(("message", &*message)).write_empty()?
                }
                Status::Differs => {
                    let findings = self.comparison(function, |report| report.text()).unwrap_or(message.clone());
                    let text = format!("{findings}\n\n{}", accepting_entry(function));
                    let text = text.lines().map(escaped).collect::<Vec<_>>().join("\n");
                    writer
                        .create_element("failure")
                        .with_attribute(("message", &*message))
                        .write_text_content(BytesText::new(&text))?
                }
            };
            Ok(())
        })?;
        Ok(())
    }
}
