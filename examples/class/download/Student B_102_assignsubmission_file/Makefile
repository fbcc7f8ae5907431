half: half.c
	$(CC) -o half half.c
