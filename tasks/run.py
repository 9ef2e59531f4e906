"""The one way in to the jobs that handle a single document."""

from munseo.tasks.context import Context
from munseo.tasks.create import create
from munseo.tasks.edit import edit
from munseo.tasks.faults import job_errors, with_retries
from munseo.tasks.jobs import CreateJob, EditJob, ReadJob
from munseo.tasks.read import read
from munseo.tasks.results import CreateResult, EditResult, ReadResult


def run_document_job(job: ReadJob | CreateJob | EditJob, context: Context) -> ReadResult | CreateResult | EditResult:
    def once() -> ReadResult | CreateResult | EditResult:
        if isinstance(job, ReadJob):
            return read(job, context)
        return create(job, context) if isinstance(job, CreateJob) else edit(job, context)

    with job_errors():
        return with_retries(once, context.policy.retry_seconds, context.attempt.stop)
