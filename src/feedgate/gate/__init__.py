"""Runs a plan's steps on a table, and gives the verdict."""
