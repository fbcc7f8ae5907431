//! Rewriting the lines of an input that state what its program must do.

use std::io;

use bstr::ByteSlice;
use similar::DiffTag;

use crate::cases::{
    Directives, InlineExpectation, InlineOrders, Keywords, StatedText, first_match,
};
use crate::config::options::inline_rule::Template;
use crate::config::{InlineRule, Rules};
use crate::judge::{edits, updated_answer};
use crate::model::{CompareMode, Comparison, OutputForm, Stream};
use crate::support::text::{Content, encoding};

/// Lining up two texts takes quadratic time at worst.
const MOST_LINES: usize = 5000;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const COMMENT_MARKS: [&str; 7] = ["", "//", "#", "--", ";", ";;", "%"];
const NOT_PLAIN: &str = "the [[inline]] rules do not say plainly where the new text would stand";

/// What an input is to state from now on.
#[derive(Default)]
pub struct Restatement {
    pub streams: Vec<(Stream, Content)>,
    pub exit: Option<i32>,
}

/// An input's lines, each with its end, and the new lines around each.
struct Draft<'a> {
    lines: Vec<[Vec<u8>; 3]>,
    rules: &'a [InlineRule],
}

/// The places in a line of a [`Draft`].
const BEFORE: usize = 0;
const OWN: usize = 1;
const AFTER: usize = 2;

impl Restatement {
    /// The input's new text. The inner error says why there is none. `stated` is what it states now.
    pub fn applied_to(
        &self,
        input: &Content,
        stated: &InlineExpectation,
        rules: &Rules,
    ) -> io::Result<Result<Vec<u8>, &'static str>> {
        let bytes = input.bytes()?;
        let (mark, text) = bytes.split_at(if bytes.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            0
        });
        if *encoding::decode(input)?.bytes()? != *text {
            return Ok(Err("it is not saved as UTF-8 with LF or CRLF"));
        }
        if rules.inline_comparison.form == OutputForm::Contains || rules.judging.uses_a_program() {
            return Ok(Err("it states only a part of what is right"));
        }
        let lines = text.lines_with_terminator().map(|line| [Vec::new(), line.into(), Vec::new()]);
        let mut draft = Draft { lines: lines.collect(), rules: &rules.inline };
        let mut wanted = [Stream::Stdout, Stream::Stderr]
            .map(|stream| (stream, stated.of_stream(stream).text.clone()));
        for (stream, output) in &self.streams {
            let old = stated.of_stream(*stream);
            let new = as_stated(
                &updated_answer(&rules.inline_comparison, &old.text.clone().into(), output)?
                    .bytes()?,
                &rules.inline_comparison,
            );
            let Some(new) = new.filter(|new| draft.restate(old, new).is_some()) else {
                return Ok(Err(NOT_PLAIN));
            };
            wanted
                .iter_mut()
                .filter(|(known, _)| known == stream)
                .for_each(|(_, text)| text.clone_from(&new));
        }
        if let Some((code, (_, line))) = self.exit.zip(stated.exit) {
            let Some(new) = draft.line_stating(line, code.to_string().as_bytes(), |rule| {
                vec![rule.exit_code.as_ref()]
            }) else {
                return Ok(Err(NOT_PLAIN));
            };
            draft.lines[line as usize - 1][OWN] = new;
        }
        let new = [mark.into(), draft.lines.concat().concat()].concat();
        Ok(if self.is_all_that_changed(input, &new.clone().into(), &wanted, stated, rules)? {
            Ok(new)
        } else {
            Err(NOT_PLAIN)
        })
    }

    /// A program's text may match another rule, and so turn into a command. Lines may also have moved.
    fn is_all_that_changed(
        &self,
        old: &Content,
        new: &Content,
        wanted: &[(Stream, Vec<u8>)],
        stated: &InlineExpectation,
        rules: &Rules,
    ) -> io::Result<bool> {
        let orders = |input: &Content| -> io::Result<_> {
            let orders = InlineOrders::read(input, rules, &Keywords::of(&[]))?.ok();
            let directives =
                rules.reads_directives.then(|| Directives::in_text(input, "".as_ref()).ok());
            Ok((
                orders.map(|orders| {
                    (
                        orders.skip_line,
                        Vec::from_iter(orders.commands.into_iter().map(|command| command.code)),
                    )
                }),
                directives,
            ))
        };
        let Ok(now) = InlineExpectation::read(new, rules)? else { return Ok(false) };
        let exit = |stated: &InlineExpectation| stated.exit.map(|(exit, _)| exit);
        let has_its_exit = self.exit.map_or(exit(&now) == exit(stated), |code| {
            exit(&now).is_some_and(|exit| exit.allows(code))
        });
        Ok(has_its_exit
            && wanted.iter().all(|(stream, text)| now.of_stream(*stream).text == *text)
            && orders(old)? == orders(new)?)
    }
}

/// The text that an input would state for this output. Every stated line has a line end.
fn as_stated(output: &[u8], comparison: &Comparison) -> Option<Vec<u8>> {
    if comparison.mode == CompareMode::Exact {
        return (output.is_empty() || output.ends_with(b"\n")).then(|| output.into());
    }
    Some(
        output
            .trim_ascii_end()
            .lines()
            .flat_map(|line| [line.trim_ascii_end(), b"\n"].concat())
            .collect(),
    )
}

impl Draft<'_> {
    fn restate(&mut self, old: &StatedText, new: &[u8]) -> Option<()> {
        let (old_lines, new_lines) =
            (Vec::from_iter(old.text.lines()), Vec::from_iter(new.lines()));
        if old_lines.len().max(new_lines.len()) > MOST_LINES {
            return None;
        }
        let templates: for<'r> fn(&'r InlineRule) -> Vec<Option<&'r Template>> =
            |rule| vec![rule.template(Stream::Stdout), rule.template(Stream::Stderr)];
        for edit in edits::between(&old_lines, &new_lines)
            .into_iter()
            .filter(|edit| edit.tag() != DiffTag::Equal)
        {
            let (places, texts) =
                (&old.input_lines[edit.old_range()], &new_lines[edit.new_range()]);
            let paired = places.len().min(texts.len());
            // New lines go after the statement before them, or else before the very first.
            let (model, side) = match (edit.old_range().start + paired).checked_sub(1) {
                Some(previous) => (old.input_lines[previous], AFTER),
                None => (*old.input_lines.first()?, BEFORE),
            };
            for text in &texts[paired..] {
                let line = self
                    .line_stating(model, text, templates)
                    .filter(|_| self.stands_alone(model))?;
                self.add(model, side, line);
            }
            for (&place, text) in places.iter().zip(texts) {
                self.lines[place as usize - 1][OWN] = self.line_stating(place, text, templates)?;
            }
            for &place in &places[paired..] {
                self.stands_alone(place).then(|| self.lines[place as usize - 1][OWN].clear())?;
            }
        }
        Some(())
    }

    /// The line of this number as it would be if it stated `text`, by one of its rule's `templates`.
    fn line_stating(
        &self,
        number: u64,
        text: &[u8],
        templates: impl Fn(&InlineRule) -> Vec<Option<&Template>>,
    ) -> Option<Vec<u8>> {
        let line = &self.lines[number as usize - 1][OWN];
        let (rule, found) = first_match(line, self.rules)?;
        let (place, value) = templates(rule)
            .into_iter()
            .flatten()
            .find_map(|template| template.change_to_give(text, &found, number))?;
        Some([&line[..place.start], value, &line[place.end..]].concat())
    }

    /// Whether the line holds nothing but its statement, and so can be removed or copied.
    fn stands_alone(&self, number: u64) -> bool {
        let line = &self.lines[number as usize - 1][OWN];
        first_match(line, self.rules).is_some_and(|(_, found)| {
            let (before, after) =
                (&line[..found.get_match().start()], &line[found.get_match().end()..]);
            COMMENT_MARKS.iter().any(|mark| mark.as_bytes() == before.trim_ascii())
                && after.trim_ascii().is_empty()
        })
    }

    /// The input's last line may have no end, and then neither has a copy of it.
    fn add(&mut self, model: u64, side: usize, line: Vec<u8>) {
        let end: &[u8] = if self.lines[0][OWN].ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
        let added = match side {
            _ if line.ends_with(b"\n") => line,
            BEFORE => [&line, end].concat(),
            _ => [end, &line].concat(),
        };
        self.lines[model as usize - 1][side].extend(added);
    }
}
