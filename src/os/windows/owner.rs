//! Whose a file is.

use std::path::Path;

use windows_sys::Win32::Foundation::{ERROR_SUCCESS, HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{GetNamedSecurityInfoW, SE_FILE_OBJECT};
use windows_sys::Win32::Security::{
    EqualSid, GetTokenInformation, IsWellKnownSid, OWNER_SECURITY_INFORMATION, PSID,
    SECURITY_MAX_SID_SIZE, TOKEN_USER, TokenUser, WinBuiltinAdministratorsSid,
};

use super::wide;

/// What the header's inline `GetCurrentProcessToken` returns.
const OWN_TOKEN: HANDLE = -4_isize as HANDLE;

/// The system puts the id after the structure that points to it.
#[repr(C)]
struct User(TOKEN_USER, [u8; SECURITY_MAX_SID_SIZE as usize]);

/// Whether this process's user owns the file. What an elevated program makes belongs to the
/// administrators, who could change the user's own files anyway. On a disk without owners, all is everybody's.
pub fn is_own(path: &Path) -> bool {
    let name = wide(path);
    let (mut owner, mut descriptor) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: the name is live. The owner points into the descriptor, which is freed only after its last use.
    unsafe {
        let none = std::ptr::null_mut();
        let outcome = GetNamedSecurityInfoW(
            name.as_ptr(),
            SE_FILE_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &raw mut owner,
            none,
            none.cast(),
            none.cast(),
            &raw mut descriptor,
        );
        if outcome != ERROR_SUCCESS {
            return false;
        }
        let is_own = owner.is_null()
            || IsWellKnownSid(owner, WinBuiltinAdministratorsSid) != 0
            || is_this_user(owner);
        LocalFree(descriptor);
        is_own
    }
}

/// # Safety
/// `id` must be live.
unsafe fn is_this_user(id: PSID) -> bool {
    let (mut user, mut len) = (User(TOKEN_USER::default(), [0; _]), 0);
    let room = size_of::<User>() as u32;
    // SAFETY: it writes only within `user`, whose id is read only if that has worked.
    unsafe {
        GetTokenInformation(OWN_TOKEN, TokenUser, (&raw mut user).cast(), room, &raw mut len) != 0
            && EqualSid(user.0.User.Sid, id) != 0
    }
}
