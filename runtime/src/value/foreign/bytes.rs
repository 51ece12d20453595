use bytes::{Bytes, BytesMut};

use crate::{Meter, SessionValue};

// A `Bytes` does not tell how large the buffer behind it is.
#[diagnostic::do_not_recommend]
impl SessionValue for Bytes {
    #[inline]
    fn measure(&self, meter: &mut Meter) {
        meter.add(self.len());
    }

    fn shrink(&mut self) {
        // Copying out of a buffer that others keep alive would only add to the total.
        if self.is_unique() {
            *self = Self::copy_from_slice(self);
        }
    }
}

#[diagnostic::do_not_recommend]
impl SessionValue for BytesMut {
    #[inline]
    fn measure(&self, meter: &mut Meter) {
        meter.add(self.capacity());
    }

    fn shrink(&mut self) {
        if self.capacity() > self.len() {
            *self = Self::from(&self[..]);
        }
    }
}
