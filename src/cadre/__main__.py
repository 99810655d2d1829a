from cadre.cli.main import main

main()
