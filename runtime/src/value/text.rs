//! Strings and paths.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{Meter, SessionValue, no_heap};

// The `Box` or `Arc` that holds one of these counts its bytes.
no_heap!(str, CStr, OsStr, Path);

macro_rules! buffers {
    ($($ty:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl SessionValue for $ty {
            #[inline]
            fn measure(&self, meter: &mut Meter) {
                meter.add(self.capacity());
            }

            fn shrink(&mut self) {
                self.shrink_to_fit();
            }
        }
    )+};
}
buffers!(String, OsString, PathBuf);

#[diagnostic::do_not_recommend]
impl SessionValue for CString {
    #[inline]
    fn measure(&self, meter: &mut Meter) {
        meter.add(self.as_bytes_with_nul().len());
    }
}
