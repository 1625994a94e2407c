from bncore.cli import main

main()
