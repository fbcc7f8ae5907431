# @EXPECTED_GRADES@ AC WA
print(int(int(input()) / 3))
