from hardware_agent.cli import main

main()
