from fallwatch.cli.main import main

main()
