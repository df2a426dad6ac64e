"""The benchmark harness behind `python -m clarray bench`. A suite is a table of cases."""
