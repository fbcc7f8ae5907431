//! Running a CommonJS solution that lies under a `package.json` which says `"type": "module"`.
//!
//! Node would refuse its `require`, although a judge, which has no such file, accepts it.

use std::path::Path;
use std::sync::Arc;

use crate::os;
use crate::program::command::executable::Executable;
use crate::support::error::Result;
use crate::support::text::encoding;
use crate::support::{files, paths};

/// Loads each `.js` file as CommonJS if it parses as that, and otherwise leaves it to Node.
const PRELOAD: &str = include_str!("node-preload.cjs");

pub fn allow_common_js(program: &mut Executable, source: &Path) -> Result<()> {
    let is_node = Path::new(&program.argv[0]).file_name().is_some_and(|name| name == "node");
    if !is_node || paths::extension(source) != "js" || !is_in_module_package(source) {
        return Ok(());
    }
    let home = os::files::scratch_folder()?;
    let preload = home.path().join("preload.cjs");
    files::create(&preload, &|out| out.write_all(PRELOAD.as_bytes()))?;
    program.argv.splice(1..1, ["--require".into(), preload.clone().into()]);
    program.own_paths.push(preload);
    program.temporary_folders.push(Arc::new(home));
    Ok(())
}

fn is_in_module_package(source: &Path) -> bool {
    let nearest =
        source.ancestors().find_map(|folder| encoding::read(&folder.join("package.json")).ok());
    let package = nearest.and_then(|text| serde_json::from_slice::<serde_json::Value>(&text).ok());
    package.is_some_and(|package| package["type"] == "module")
}
