use chrono::{DateTime, TimeZone};

use crate::value::no_heap;
use crate::{Meter, SessionValue};

no_heap!(chrono::NaiveDate, chrono::NaiveTime, chrono::NaiveDateTime);
no_heap!(chrono::TimeDelta, chrono::Days, chrono::Months);
no_heap!(chrono::Weekday, chrono::Month, chrono::IsoWeek);
no_heap!(chrono::Utc, chrono::FixedOffset);

// A `Copy` offset owns nothing. That covers `Utc`, `Local`, `FixedOffset` and `chrono-tz`.
#[diagnostic::do_not_recommend]
impl<Tz: TimeZone<Offset: Copy>> SessionValue for DateTime<Tz>
where
    Self: Send + Sync + 'static,
{
    const HAS_HEAP: bool = false;

    fn measure(&self, _: &mut Meter) {}
}
