"""`triage`: each row of a user's table, compared with the evidence on a disease."""
