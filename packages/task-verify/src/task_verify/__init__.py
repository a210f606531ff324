"""Prove that Harbor tasks work: each one's solution earns full reward, and doing nothing less."""

from task_verify._report import Failure, VerifyError, VerifyProgress, VerifyReport
from task_verify._verify import verify

__all__ = ["Failure", "VerifyError", "VerifyProgress", "VerifyReport", "verify"]
