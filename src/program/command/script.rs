//! The engine that an input's own commands make.

use std::path::Path;
use std::sync::LazyLock;

use super::setup::Setup;
use super::shell;
use crate::config::{Invocation, ProgramRef};
use crate::model::StatedCommand;
use crate::program::source::named::{NamedSource, ProgramSource, UnusableCause};

/// What reports call every such engine.
pub const INLINE_ENGINE: &str = "inline";
/// Names a file in which a script of several commands says how many follow the one that it has begun.
pub const COMMANDS_LEFT_VARIABLE: &str = "CASERUN_COMMANDS_LEFT";
/// Debian's `sh` cannot make a pipeline fail when a part of it does, and takes `&>` for the end of a command.
const SIGNS_THAT_NEED_BASH: [&str; 2] = ["|", "&>"];

static HAS_BASH: LazyLock<bool> = LazyLock::new(|| which::which("bash").is_ok());

/// Shell code that runs the commands in order, until one fails.
pub fn script_of(commands: &[StatedCommand]) -> String {
    let has_a_pipe = commands.iter().any(|command| command.code.contains('|'));
    let mut script = String::from(if has_a_pipe { "set -o pipefail\n" } else { "" });
    if let [only] = commands {
        return script + &only.code;
    }
    for (left, StatedCommand { code, .. }) in (0..commands.len()).rev().zip(commands) {
        script +=
            &format!("echo {left} >|\"${COMMANDS_LEFT_VARIABLE}\"\n{{ :; {code}\n}} || exit\n");
    }
    script
}

impl NamedSource {
    /// `folder` is the config's, where the script's paths start from.
    pub fn of_script(script: String, folder: &Path, invocation: &Invocation) -> Self {
        let mut words = shell::command(&script);
        if SIGNS_THAT_NEED_BASH.iter().any(|sign| script.contains(sign)) && *HAS_BASH {
            words[0] = "bash".into();
        }
        let reference = invocation.engine(ProgramRef { folder: folder.into(), ..script.into() });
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
