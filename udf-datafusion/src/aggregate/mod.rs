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
use self::states::{States, SyncStates};
use crate::error::external;
use crate::placed::{PlacedCall, describe_function};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Aggregate {
    pub placed: PlacedCall,
}

impl Aggregate {
    fn states_for(&self, fields: &[FieldRef], is_distinct: bool) -> Result<States> {
        let binding = self.placed.bind(fields)?;
        let site = if is_distinct { binding.site.distinct() } else { Ok(binding.site.clone()) };
        site.and_then(|site| States::new(binding, &site)).map_err(external)
    }

    fn states(&self, call: &AccumulatorArgs) -> Result<States> {
        let name = self.name();
        if !call.order_bys.is_empty() {
            return not_impl_err!("{name} takes its rows in any order, and so has no ORDER BY");
        }
        if call.ignore_nulls {
            return not_impl_err!("{name} has no IGNORE NULLS: use FILTER (WHERE … IS NOT NULL)");
        }
        self.states_for(call.expr_fields, call.is_distinct)
    }
}

impl AggregateUDFImpl for Aggregate {
    describe_function!();

    fn return_field(&self, fields: &[FieldRef]) -> Result<FieldRef> {
        Ok(self.placed.bind(fields)?.result.clone())
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let ty = self.states_for(call.input_fields, call.is_distinct)?.aggregate.partial_layout();
        Ok(vec![Arc::new(Field::new(format_state_name(call.name, "state"), ty, true))])
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(SyncStates::new(self.states(&call)?)))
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
        Ok(Box::new(SyncStates::new(self.states(&call)?)))
    }

    /// The result over no rows, which is not always NULL. DataFusion has asked for the type by now.
    fn default_value(&self, ty: &DataType) -> Result<ScalarValue> {
        let Some(binding) = self.placed.latest_binding() else { return ScalarValue::try_from(ty) };
        States::new(binding.clone(), &binding.site).map_err(external)?.only_result()
    }
}
