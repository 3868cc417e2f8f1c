"""Takes the answers to a draft's questions at the terminal."""

from collections.abc import Sequence

import click

from redoxlab.findings import Finding
from redoxlab.project.study_edits import edited, edits_in
from redoxlab.report.text.findings import question_text


def with_answers(text: str, questions: Sequence[Finding]) -> str:
    """Returns the study file with each answer that the user gives."""
    for question in questions:
        click.echo(f"\n{question_text(question)}")
        for number, answer in enumerate(question.answers, 1):
            click.echo(f"  {number}. {answer.label}")
        prompt, choices = (
            "Its number, or Enter to decide later",
            click.IntRange(0, len(question.answers)),
        )
        if number := click.prompt(prompt, 0, type=choices, show_default=False):
            answer = question.answers[number - 1]
            value = click.prompt("The value") if answer.needs_a_value else ""
            text = edited(text, edits_in(answer.filled_in(value), text))
    return text
