//! The engine that an input's own commands make.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use super::placeholders::VARIABLES;
use super::setup::Setup;
use super::shell;
use crate::config::{Invocation, ProgramRef};
use crate::model::StatedCommand;
use crate::os;
use crate::program::source::named::{NamedSource, ProgramSource, UnusableCause};

/// What reports call every such engine.
pub const INLINE_ENGINE: &str = "inline";
/// Names a file in which a script says how many commands follow the one that it has reached.
pub const COMMANDS_LEFT_VARIABLE: &str = "CASERUN_COMMANDS_LEFT";
/// Stands in that file from when the last command is due until the shell has understood it.
pub const LAST_IS_DUE: &str = "due";
/// Ends the script with the failed command's code. If a part of a pipeline crashed or was not found, that is
/// what counts, since the next part then fails for want of input, and might seem to fail as expected.
const FAILING: &str = "caserun_fail() { for code; do case $code in 141) ;; 12[6-9] | 1[3-9]? | 2??) exit $code;; esac; done; exit $1; }";
/// Programs that shells also have built in, each with differences of its own.
const BUILT_INS: [&str; 6] = ["echo", "printf", "test", "time", "kill", "pwd"];

static HAS_BASH: LazyLock<bool> =
    LazyLock::new(|| os::find_program("bash".as_ref(), ".".as_ref()).is_some());

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Script {
    code: String,
    /// Whether it only starts one program, which every shell does alike.
    is_plain: bool,
}

impl Script {
    /// It runs the commands in order, until one fails. `may_fail` says that the last may be right to.
    pub fn of(commands: &[StatedCommand], may_fail: bool) -> Self {
        if let [StatedCommand { code, .. }] = commands
            && !may_fail
        {
            let is_plain = has_only_words(code);
            return Self {
                code: if is_plain { code.clone() } else { format!("set -o pipefail\n{code}") },
                is_plain,
            };
        }
        let note = |progress: &dyn fmt::Display| {
            format!("echo {progress} >|\"${COMMANDS_LEFT_VARIABLE}\"")
        };
        let codes = if *HAS_BASH { r#"$? "${PIPESTATUS[@]}""# } else { "$?" };
        let mut script = format!("set -o pipefail\n{FAILING}\n");
        for (left, StatedCommand { code, .. }) in (0..commands.len()).rev().zip(commands) {
            let (before, first) = if left == 0 {
                (note(&LAST_IS_DUE), note(&left))
            } else {
                (note(&left), ":".into())
            };
            script += &format!("{before}\n{{ {first}; {code}\n}} || caserun_fail {codes}\n");
        }
        Self { code: script, is_plain: false }
    }

    /// Debian's `sh` cannot make a pipeline fail when a part of it does. It starts sooner than bash, though.
    fn shell(&self) -> &'static str {
        let starts_a_program = |word: &str| {
            !BUILT_INS.contains(&word) && (word.contains('/') || which::which(word).is_ok())
        };
        let suits_any_shell =
            self.is_plain && self.code.split(' ').next().is_some_and(starts_a_program);
        if *HAS_BASH && !suits_any_shell { "bash" } else { "sh" }
    }
}

/// Apart from quotes, placeholders, and redirection from and to files.
fn has_only_words(code: &str) -> bool {
    let rest = VARIABLES
        .iter()
        .fold(code.to_owned(), |rest, (placeholder, _)| rest.replace(placeholder, ""));
    rest.chars().all(|letter| letter.is_alphanumeric() || " _-+=./,:@%'\"<>".contains(letter))
        && !rest.contains("<<")
}

impl NamedSource {
    /// `folder` is the config's, where the script's paths start from.
    pub fn of_script(script: &Script, folder: &Path, invocation: &Invocation) -> Self {
        let mut words = shell::command(&script.code);
        words[0] = script.shell().into();
        let reference =
            invocation.engine(ProgramRef { folder: folder.into(), ..script.code.clone().into() });
        let setup = Setup { through_shell: true, ..Setup::in_folder(folder) };
        let source = ProgramSource::Command { words, setup }.adapted_to(&reference);
        Self { name: INLINE_ENGINE.into(), reference, source }
    }

    /// For a case that could state its commands, and has neither those nor an engine.
    pub fn without_a_command() -> Self {
        let why = UnusableCause::NoCommand
            .because("no line of it states a command, and it has no engine");
        Self {
            name: INLINE_ENGINE.into(),
            reference: String::new().into(),
            source: ProgramSource::Unusable(why),
        }
    }
}
