from qual_agent.cli.main import main

main()
