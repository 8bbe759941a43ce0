"""Results as text, workbooks, HTML reports and plots."""
