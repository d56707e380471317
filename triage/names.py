JOB = "triage"
