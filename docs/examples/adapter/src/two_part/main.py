from two_part.adapter import dataset

main = dataset.main

if __name__ == "__main__":
    main()
