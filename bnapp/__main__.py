from bnapp.launcher import main

main()
