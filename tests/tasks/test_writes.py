"""Create and edit, when a job is delivered again or races another."""

import os
from pathlib import Path

import pytest

from munseo.converters.errors import AlreadyExists, Conflict, InvalidOperation, InvalidRequest
from munseo.tasks.context import Attempt
from munseo.tasks.create import create
from munseo.tasks.edit import edit
from munseo.tasks.jobs import CreateJob, EditJob
from tests.support.commands import write_files


def appending(name, **options):
    return EditJob(source="a.csv", operations=[{"op": "append_rows", "rows": [[name, 1]]}], **options)


def redelivered(context):
    return context._replace(attempt=Attempt(context.attempt.intent))


def another_job(context):
    return context._replace(attempt=Attempt())


@pytest.fixture
def sheet(context):
    return write_files(".", {"a.csv": b"name,number\n"}) / "a.csv"


@pytest.mark.parametrize("extension", ["docx", "pdf", "hwpx", "md"])
def test_a_redelivered_creation_knows_its_output_and_another_job_does_not(context, extension):
    job = CreateJob(destination=f"a.{extension}", title="보고서", content="# 제목")
    first = create(job, context)

    assert create(job, redelivered(context)) == first
    with pytest.raises(AlreadyExists):
        create(job, another_job(context))


def test_an_edit_redelivered_after_its_write_is_not_applied_twice(context, sheet):
    first = edit(appending("mine"), context)

    assert edit(appending("mine"), redelivered(context)) == first
    assert sheet.read_text() == "name,number\nmine,1\n"


def test_an_edit_redelivered_before_its_write_is_applied(context, sheet):
    class Dying(Attempt):
        def intend(self, intent):
            super().intend(intent)
            raise SystemExit

    context = context._replace(attempt=Dying())
    with pytest.raises(SystemExit):
        edit(appending("mine"), context)

    edit(appending("mine"), redelivered(context))

    assert sheet.read_text() == "name,number\nmine,1\n"


def test_a_redelivered_edit_that_cannot_know_says_so_instead_of_doubling(context, sheet):
    edit(appending("mine"), context)
    edit(appending("theirs"), another_job(context))

    with pytest.raises(Conflict, match="may be in it"):
        edit(appending("mine"), redelivered(context))
    assert sheet.read_text() == "name,number\nmine,1\ntheirs,1\n"


def test_an_edit_that_loses_a_race_is_applied_to_the_winners_version(context, sheet):
    rivals = [appending("theirs")]

    def run_after_a_rival(call, data):
        if rivals:
            edit(rivals.pop(), another_job(context))
        return context.run(call, data)

    edit(appending("mine"), context._replace(run=run_after_a_rival))

    assert sheet.read_text() == "name,number\ntheirs,1\nmine,1\n"


def test_a_failed_operation_writes_nothing_and_a_good_one_keeps_the_mode(context, sheet):
    sheet.chmod(0o640)
    operations = [{"op": "append_rows", "rows": [["a", 1]]}, {"op": "add_sheet", "name": "x"}]

    with pytest.raises(InvalidOperation, match=r"operations\[1\]"):
        edit(EditJob(source="a.csv", operations=operations), context)
    assert sheet.read_text() == "name,number\n"

    assert edit(appending("a"), context).operations[0].changed == 1
    assert sheet.stat().st_mode & 0o777 == 0o640


def test_an_edit_with_a_destination_leaves_the_source_and_overwrites_nothing(context, sheet):
    edit(appending("copy", destination="b.csv"), context)

    assert (sheet.read_text(), Path("b.csv").read_text()) == ("name,number\n", "name,number\ncopy,1\n")
    with pytest.raises(AlreadyExists):
        edit(appending("other", destination="b.csv"), another_job(context))
    with pytest.raises(InvalidRequest, match="extension"):
        edit(appending("other", destination="b.xlsx"), another_job(context))
    assert sorted(os.listdir()) == ["a.csv", "b.csv"]
