from taskmint._cli.main import run

run()
