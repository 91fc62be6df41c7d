//! Aggregates, which also serve as window functions.

mod sliding;
mod states;

use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::{ScalarValue, not_impl_err};
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::format_state_name;
use datafusion::logical_expr::{Accumulator, AggregateUDFImpl, GroupsAccumulator};

use self::sliding::Sliding;
use self::states::{Aggregation, Shared, States};
use crate::site::{Site, describe_site};
use crate::{plan_error, run_error};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Aggregate {
    pub site: Site,
}

impl Aggregate {
    fn aggregation(&self, fields: &[FieldRef], is_distinct: bool) -> Result<Aggregation> {
        Aggregation::new(self.site.bind(fields)?, is_distinct).map_err(plan_error)
    }

    fn states(&self, call: &AccumulatorArgs) -> Result<States> {
        let name = self.name();
        if !call.order_bys.is_empty() {
            return not_impl_err!("{name} takes its rows in any order, and so has no ORDER BY");
        }
        if call.ignore_nulls {
            return not_impl_err!("{name} has no IGNORE NULLS: use FILTER (WHERE … IS NOT NULL)");
        }
        let aggregation = self.aggregation(call.expr_fields, call.is_distinct)?;
        States::new(Arc::new(aggregation)).map_err(run_error)
    }
}

impl AggregateUDFImpl for Aggregate {
    describe_site!();

    fn return_field(&self, fields: &[FieldRef]) -> Result<FieldRef> {
        Ok(self.site.bind(fields)?.result.clone())
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let ty = self.aggregation(call.input_fields, call.is_distinct)?.state_type.to_arrow();
        Ok(vec![Arc::new(Field::new(format_state_name(call.name, "state"), ty, true))])
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Shared::new(self.states(&call)?)))
    }

    fn create_sliding_accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Sliding::new(self.states(&call)?)))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn groups_accumulator_supported_for_types(&self, _: &[DataType], _: bool) -> Option<bool> {
        Some(true)
    }

    fn create_groups_accumulator(
        &self,
        call: AccumulatorArgs,
    ) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(Shared::new(self.states(&call)?)))
    }

    /// The result over no rows, which is not always NULL. DataFusion has asked for the type by now.
    fn default_value(&self, ty: &DataType) -> Result<ScalarValue> {
        let Some(binding) = self.site.latest_binding() else { return ScalarValue::try_from(ty) };
        let aggregation = Aggregation::new(binding, false).map_err(plan_error)?;
        States::new(Arc::new(aggregation)).map_err(run_error)?.only_result()
    }
}
