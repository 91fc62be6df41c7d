//! The streaming operator that runs a table function.

use std::fmt;
use std::sync::Arc;

use datafusion::common::runtime::SpawnedTask;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, OrderingRequirements, PhysicalExpr};
use datafusion::physical_plan::stream::RecordBatchReceiverStream;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, Distribution, ExecutionPlan, ExecutionPlanProperties,
    InputDistributionRequirements, Partitioning, PlanProperties,
};
use futures::TryStreamExt;

use super::partition::{Expand, Partition};
use crate::error::external;

#[derive(Debug)]
pub(super) struct ExpandExec {
    expand: Arc<Expand>,
    input: Arc<dyn ExecutionPlan>,
    properties: Arc<PlanProperties>,
}

impl ExpandExec {
    pub fn new(expand: Arc<Expand>, input: Arc<dyn ExecutionPlan>) -> Self {
        let properties = PlanProperties::new(
            EquivalenceProperties::new(expand.schema.clone()),
            Partitioning::UnknownPartitioning(input.output_partitioning().partition_count()),
            input.pipeline_behavior(),
            input.boundedness(),
        );
        Self { expand, input, properties: Arc::new(properties) }
    }

    /// Such a function gets all its rows, in the order in which they were sorted.
    fn is_stateful(&self) -> bool {
        self.expand.binding.site.plan().stateful
    }
}

impl DisplayAs for ExpandExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {:?}", self.name(), self.expand)
    }
}

impl ExecutionPlan for ExpandExec {
    fn name(&self) -> &str {
        "TableFunctionExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    fn with_new_children(
        self: Arc<Self>,
        children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(Arc::new(Self::new(self.expand.clone(), children[0].clone())))
    }

    fn input_distribution_requirements(&self) -> InputDistributionRequirements {
        let distribution = if self.is_stateful() {
            Distribution::SinglePartition
        } else {
            Distribution::UnspecifiedDistribution
        };
        InputDistributionRequirements::new(vec![distribution])
    }

    fn required_input_ordering(&self) -> Vec<Option<OrderingRequirements>> {
        vec![self.input.output_ordering().filter(|_| self.is_stateful()).cloned().map(Into::into)]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    /// A kernel pushes its rows, so it runs on a thread that may wait for the consumer.
    fn execute(
        &self,
        partition: usize,
        context: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream> {
        let mut input = self.input.execute(partition, context)?;
        let mut output = RecordBatchReceiverStream::builder(self.schema(), 1);
        let sender = output.tx();
        let send = Box::new(move |batch| sender.blocking_send(Ok(batch)).is_ok());
        let mut next = Some(
            Partition::new(self.expand.clone(), &self.input.schema(), send).map_err(external)?,
        );
        output.spawn(async move {
            while let Some(mut partition) = next {
                let batch = input.try_next().await?;
                let step = SpawnedTask::spawn_blocking(move || match batch {
                    Some(batch) => Ok(partition.process(&batch)?.then_some(partition)),
                    None => partition.close().map(|()| None),
                });
                let joined = step.join_unwind().await.map_err(Box::new);
                next = joined.map_err(DataFusionError::ExecutionJoin)?.map_err(external)?;
            }
            Ok(())
        });
        Ok(output.build())
    }
}
