from feedgate.cli import run

run()
