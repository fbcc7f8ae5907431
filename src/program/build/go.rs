//! What a confined build by Go is lent: its compiled standard library, and the modules that are here already.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::steps::{Step, StepRunner};
use super::warm_cache;
use crate::support::error::Result;

const QUERY: [&str; 7] = ["go", "env", "-json", "GOMODCACHE", "GONOSUMDB", "GOROOT", "GOVERSION"];
/// With what they import, these cover most courses' and contests' programs.
const WARMING: &str = "go build bufio container/heap container/list fmt io/ioutil log math/big os regexp sort strings";

#[derive(Deserialize)]
struct Environment {
    #[serde(rename = "GOMODCACHE")]
    modules: PathBuf,
    /// The patterns of the modules that are private.
    #[serde(rename = "GONOSUMDB")]
    private: String,
}

pub struct Provisions {
    pub env: Vec<(OsString, OsString)>,
    pub readable: Option<PathBuf>,
}

/// `scratch` is an empty folder that the build may write in.
pub fn lend(scratch: &Path, steps: &mut StepRunner, engine: &str) -> Result<Provisions> {
    let said = steps.run_once(&QUERY, &std::env::temp_dir(), engine)?.printed;
    let cache = scratch.join("go-build");
    warm_cache::lend(&[WARMING.as_bytes(), &said], &cache, steps, |folder, steps| {
        let argv = WARMING.split(' ').map(OsString::from).collect();
        let step = Step { argv, folder, env: vec![("GOCACHE".into(), folder.into())], engine };
        steps.run_on(step, Vec::new(), &[folder]).map(drop)
    })?;
    let environment = serde_json::from_slice::<Environment>(&said).ok();
    let modules = environment
        .filter(|found| found.private.is_empty() && found.modules.is_dir())
        .map(|found| found.modules);
    let mut env = vec![("GOCACHE".into(), cache.into()), ("GOPROXY".into(), "off".into())];
    env.extend(modules.iter().map(|folder| ("GOMODCACHE".into(), folder.into())));
    Ok(Provisions { env, readable: modules })
}
