"""One visitor's pages (Explore, Compare and Lesson) and the commands on them. Begin with `page.py`.

Nothing here depends on Streamlit or on sockets; `hosts` connects these pages to a browser.
"""
