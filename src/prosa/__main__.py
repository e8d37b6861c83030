from prosa.cli.main import main

main()
