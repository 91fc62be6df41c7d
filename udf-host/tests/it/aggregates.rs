use udfkit::arrow_array::BooleanArray;
use udfkit::prelude::*;
use udfkit::{ErrorKind, Groups};

use crate::{numbers, read, site};

#[derive(Default, UdfType)]
struct Total(i64);

#[udaf]
impl Total {
    fn iterate(&mut self, x: i64) {
        self.0 += x;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn terminate(&self) -> i64 {
        self.0
    }
}

#[test]
fn filtered_rows_reach_their_groups_by_partial_and_stored_states() -> Result<()> {
    let data = numbers(&[1, 1, 10, 100, 1000]);
    let filter = BooleanArray::from(vec![Some(true), Some(true), Some(true), None, Some(false)]);
    for (site, expected) in
        [(site("total", &data), [20, 4, 0]), (site("total", &data).distinct()?, [10, 1, 0])]
    {
        let (mut worker, mut last) = (site.aggregate()?, site.aggregate()?);
        worker.update(&data, 5, Groups::Each(&[0, 0, 1, 1, 1]), 2, Some(&filter))?;
        last.merge(&worker.partial(0..2)?, Groups::Each(&[1, 0]), 2)?;
        last.restore(&worker.store(0..2)?, Groups::Each(&[1, 0]), 2)?;
        assert_eq!(read(&last.results(0..3)?), expected.map(Some));
        last.drop_first(1)?;
        assert_eq!((last.group_count(), read(&last.results(0..1)?)), (2, vec![Some(expected[1])]));
    }
    Ok(())
}

#[test]
fn groups_and_filters_that_do_not_fit_the_batch_are_refused() -> Result<()> {
    let (data, short) = (numbers(&[1, 2]), BooleanArray::from(vec![true]));
    let mut states = site("total", &data).aggregate()?;
    for (groups, filter) in [(&[0][..], None), (&[0, 2], None), (&[0, 1], Some(&short))] {
        let error = states.update(&data, 2, Groups::Each(groups), 2, filter).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::HostMisuse, "{error}");
    }
    Ok(())
}
