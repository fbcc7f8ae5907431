//! Zip and tar files, in which submissions and packages come.

mod unpacking;

pub use unpacking::unpack;

use crate::support::archive::{Unpacker, can_unpack};
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Unpacker { can_open: can_unpack, unpack });
}
