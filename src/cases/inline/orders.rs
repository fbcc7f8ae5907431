//! What an input says of how it is run: by which commands, or not at all.

use std::io;

use regex::bytes::Captures;

use super::near_miss::Keywords;
use super::{BadInlineLine, check_not_cut_short, first_match};
use crate::config::Rules;
use crate::config::options::inline_rule::Template;
use crate::config::options::substitution::Substitution;
use crate::model::StatedCommand;
use crate::support::text::{Content, encoding};
use crate::support::units::ByteSize;

/// All the commands of a case go to the shell as one argument, with some code around each. The system holds that to 128 KiB.
const LONGEST_COMMANDS: ByteSize = ByteSize(32 << 10);
const MOST_COMMANDS: usize = 500;

#[derive(Default)]
pub struct InlineOrders {
    pub commands: Vec<StatedCommand>,
    /// The line that says to leave the case out.
    pub skip_line: Option<u64>,
    /// The lines that no rule matches, each with the text that it is a slip away from.
    pub near_misses: Vec<(u64, String)>,
}

impl InlineOrders {
    /// Nothing else matters in an input that is skipped, not even a bad line.
    pub fn read(
        input: &Content,
        rules: &Rules,
        keywords: &Keywords,
    ) -> io::Result<Result<Self, BadInlineLine>> {
        let mut orders = Self::default();
        let mut pieces = Vec::new();
        for (line, text) in (1..).zip(encoding::decode(input)?.lines(u64::MAX)) {
            let text = text?;
            match first_match(&text, &rules.inline) {
                Some((rule, _)) if rule.skips => {
                    return Ok(Ok(Self { skip_line: Some(line), ..Self::default() }));
                }
                Some((rule, found)) => pieces.extend(
                    rule.command.as_ref().map(|template| piece_of(template, &text, &found, line)),
                ),
                None => orders
                    .near_misses
                    .extend(keywords.meant_in(&text).map(|keyword| (line, keyword.into()))),
            }
        }
        let commands = pieces
            .into_iter()
            .collect::<Result<_, _>>()
            .and_then(joined)
            .and_then(|commands| substituted(commands, &rules.substitutions));
        Ok(commands.map(|commands| Self { commands, ..orders }))
    }
}

fn piece_of(
    template: &Template,
    text: &[u8],
    found: &Captures,
    line: u64,
) -> Result<StatedCommand, BadInlineLine> {
    let bad = |cause: String| BadInlineLine { line, cause };
    check_not_cut_short(text, found).map_err(bad)?;
    let code =
        String::from_utf8(template.fill(found, line)).ok().filter(|code| !code.contains('\0'));
    let code = code.ok_or_else(|| bad("the command is not UTF-8 text".into()))?;
    Ok(StatedCommand { line, code: code.trim().into() })
}

/// A piece that ends in a backslash goes on in the next.
fn joined(pieces: Vec<StatedCommand>) -> Result<Vec<StatedCommand>, BadInlineLine> {
    let mut commands: Vec<StatedCommand> = Vec::new();
    let mut goes_on = false;
    for mut piece in pieces {
        let continues = std::mem::replace(&mut goes_on, piece.code.ends_with('\\'));
        piece.code.truncate(piece.code.len() - usize::from(goes_on));
        match commands.last_mut().filter(|_| continues) {
            Some(command) => command.code += &format!(" {}", piece.code),
            None => commands.push(piece),
        }
    }
    if let Some(StatedCommand { line, .. }) = commands.last().filter(|_| goes_on) {
        return Err(BadInlineLine {
            line: *line,
            cause: "the command ends in `\\`, but no later line goes on with it".into(),
        });
    }
    commands.retain(|command| !command.code.trim().is_empty());
    if let Some(StatedCommand { line, .. }) = commands.get(MOST_COMMANDS) {
        return Err(BadInlineLine {
            line: *line,
            cause: format!("there are more commands than the limit of {MOST_COMMANDS}"),
        });
    }
    Ok(commands)
}

fn substituted(
    mut commands: Vec<StatedCommand>,
    substitutions: &[Substitution],
) -> Result<Vec<StatedCommand>, BadInlineLine> {
    let mut room = LONGEST_COMMANDS.0 as usize;
    for StatedCommand { line, code } in &mut commands {
        let too_long = || BadInlineLine {
            line: *line,
            cause: format!("the commands are longer than the limit of {LONGEST_COMMANDS}"),
        };
        for Substitution { text, replacement } in substitutions {
            if code.matches(text).count() * replacement.len() > room {
                return Err(too_long());
            }
            *code = code.replace(text, replacement);
        }
        room = room.checked_sub(code.len()).ok_or_else(too_long)?;
    }
    Ok(commands)
}
