from wagtail.fields import RichTextField


class ArticlePage(Page):
    body: RichTextField = RichTextField(blank=True)

    content_panels = [*Page.content_panels, "body"]
