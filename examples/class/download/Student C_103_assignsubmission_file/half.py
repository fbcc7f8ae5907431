print(round(int(input("Number: ")) / 2))
